"""Runs tickets through a checked team, and holds it to being the same team throughout."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing

from secondchair.agents.worker import Job, Returns
from secondchair.errors import SecondchairError
from secondchair.records import Replay, Ticket
from secondchair.stages.checking import Checked
from secondchair.stages.dispatch import dispatch
from secondchair.stages.listener import Listener
from secondchair.stages.workers import Workforce
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import versions


class Runner:
    def __init__(
        self, workspace: Workspace, checked: Checked, listener: Listener, workforce: Workforce | None = None
    ) -> None:
        self._workspace, self._checked, self._listener = workspace, checked, listener
        self._workforce, self._files = workforce or Workforce(), dict(checked.version.files)

    def stream(
        self, jobs: Iterator[Job], planned: int, more_will_come: Callable[[], bool] = bool
    ) -> Generator[dict[int, Replay]]:
        """Yields replays by job number, often and possibly none."""
        parts, done = self._workforce.divide(self._checked.assignment, planned), 0
        with closing(dispatch(parts, jobs, self._workforce.hire, more_will_come)) as stream:
            for returns in stream:
                self._verify(returns)
                yield returns.replays
                if returns.replays:
                    self._listener.replayed(done := done + len(returns.replays), planned)

    def all(self, tickets: Sequence[Ticket]) -> list[Replay]:
        jobs = (Job(number, ticket) for number, ticket in enumerate(tickets))
        with closing(self.stream(jobs, len(tickets))) as stream:
            done = {number: replay for finished in stream for number, replay in finished.items()}
        return [done[number] for number in range(len(tickets))]

    def _verify(self, returns: Returns) -> None:
        version = self._checked.version
        edited = [path for path, found in returns.files.items() if self._files.get(path, found) != found]
        if returns.findings:
            edited += [name for name in returns.findings.files if f"the file {name}" not in version.recipe]
            edited += [name for name, fact in returns.findings.facts.items() if version.recipe.get(name) != fact]
        if edited:
            raise SecondchairError(
                f"The team changed while it ran, or is another on a worker ({', '.join(edited)}), so the run was "
                "stopped before outcomes could mix. Run the command again. A file that is only data belongs in the "
                "team's unversioned key."
            )
        if late := {path: found for path, found in returns.files.items() if path not in self._files}:
            self._files |= late
            with self._workspace.transaction() as db:
                versions.add_late_files(db, version, late)

"""The replay stage: what is pending goes through the team, and is committed as it comes back."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count

from filelock import Timeout

from secondchair.agents.worker import Job
from secondchair.errors import ConfigError
from secondchair.stages.checking import Checked
from secondchair.stages.listener import Listener
from secondchair.stages.running import Runner
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import replays, runs
from secondchair.warehouse.replays import Finished, Wanted
from secondchair.warehouse.versions import Version

PAGE = 2000
COMMIT_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user asked of a backtest."""

    limit: int | None = None
    repeats: int = 1
    workers: int | None = None

    def __post_init__(self) -> None:
        for name in ("limit", "repeats", "workers"):
            if getattr(self, name) is not None and getattr(self, name) < 1:
                raise ConfigError(f"{name} must be 1 or more.")


def has_pending(workspace: Workspace, team: str | None, request: Request) -> bool:
    """True, too, where only building the team could tell."""
    with workspace.transaction() as db:
        blueprint, version = workspace.team(db, team)
        return bool(blueprint.entry_points or not version.stored or replays.wanted(db, version, 1, request.repeats))


@contextmanager
def only_backtest(workspace: Workspace, listener: Listener) -> Iterator[None]:
    """A second backtest waits for the first, and then finds its tickets done."""
    lock = workspace.backtest_lock
    try:
        lock.acquire(timeout=0)
    except Timeout:
        listener.note("Another backtest of this project is running. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def replay(workspace: Workspace, checked: Checked, request: Request, listener: Listener, url: str | None) -> None:
    version = checked.version
    with workspace.transaction() as db:
        plan = replays.wanted(db, version, request.limit, request.repeats)
        run_id = runs.start(db, version, len(plan), url)
    sent: dict[int, tuple[Wanted, str]] = {}

    def jobs() -> Iterator[Job]:
        numbers = count()
        for start in range(0, len(plan), PAGE):
            with workspace.transaction() as db:
                tickets = replays.tickets(db, [wanted.key for wanted in plan[start : start + PAGE]])
            for wanted in plan[start : start + PAGE]:
                if ticket := tickets.get(wanted.key):  # an import may have changed it since
                    sent[number := next(numbers)] = wanted, ticket.id
                    yield Job(number, ticket)

    with (
        closing(_Committer(workspace, version, run_id)) as committer,
        closing(Runner(workspace, checked, listener, request.workers).stream(jobs(), len(plan))) as stream,
    ):
        for finished in stream:
            committer.add([Finished(*sent.pop(number), replay) for number, replay in finished.items()])
    with workspace.transaction() as db:
        runs.finish(db, run_id)


class _Committer:
    """Commits on a thread of its own, so that workers are fed while the warehouse is busy."""

    def __init__(self, workspace: Workspace, version: Version, run_id: int) -> None:
        self._workspace, self._version, self._run_id = workspace, version, run_id
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._held: list[Finished] = []
        self._due = 0.0

    def add(self, finished: list[Finished]) -> None:
        self._held += finished
        if self._held and time.monotonic() >= self._due:
            self._commit()

    def close(self) -> None:
        with self._thread:
            self._commit()
        if self._writing:
            self._writing.result()

    def _commit(self) -> None:
        if self._writing:
            self._writing.result()  # no more is paid for while what was paid for cannot be stored
        if self._held:
            self._writing, self._held = self._thread.submit(self._write, self._held), []
        self._due = time.monotonic() + COMMIT_SECONDS

    def _write(self, finished: list[Finished]) -> None:
        with self._workspace.transaction() as db:
            replays.store(db, self._version, self._run_id, finished)

"""The replay stage: what is pending goes through the team, and is committed as it comes back."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

from filelock import Timeout

from secondchair.agents.worker import Budget
from secondchair.stages.checking import Checked, inspect
from secondchair.stages.feed import Feed
from secondchair.stages.listener import Listener
from secondchair.stages.request import Request
from secondchair.stages.running import Runner
from secondchair.stages.scoring import has_run_as
from secondchair.stages.spending import forecast, refuse_if_unkeepable
from secondchair.stages.workers import Workforce
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import health, replays, runs
from secondchair.warehouse.replays import Finished
from secondchair.warehouse.versions import Version

COMMIT_SECONDS = 1.0


def has_run(workspace: Workspace, team: str) -> bool:
    with workspace.transaction() as db:
        return workspace.team(db, team)[1].stored


def has_pending(workspace: Workspace, team: str, request: Request) -> bool:
    with workspace.transaction() as db:
        version = workspace.team(db, team)[1]
        if not version.stored or replays.wanted(db, version, 1, request.repeats, request.retry_errors):
            return True
    inspect(workspace, team)  # only building it shows what a team's own code takes from the environment
    return not has_run_as(workspace, team, version.id)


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
    version, blueprint = checked.version, checked.assignment.blueprint
    if cap := request.budget or request.budget_tokens:
        refuse_if_unkeepable(blueprint, budget := Budget(cap, in_tokens=not request.budget))
        checked = replace(checked, assignment=replace(checked.assignment, budget=budget))
    with workspace.transaction() as db:
        feed = Feed(workspace, db, version, request)
        run_id = runs.start(db, version, feed.planned, url)
        sample = [case.ticket for case in replays.sample(db, 200)] if feed.planned else []
        if feed.planned and (expected := forecast(blueprint, sample, feed.planned, health.overall(db, version.id))):
            listener.note(expected + " It may stop far sooner." * request.until_decided)
    with ExitStack() as stack:
        workforce = Workforce(size=request.workers)
        if request.dask and feed.planned:
            from secondchair.stages.cluster import cluster

            remote = stack.enter_context(cluster(request.dask, checked))
            workforce = replace(remote, size=request.workers or remote.size)
        committer = stack.enter_context(closing(_Committer(workspace, version, run_id)))
        runner = Runner(workspace, checked, listener, workforce)

        def next_round() -> bool:
            committer.flush()
            return feed.next_round()

        for finished in stack.enter_context(closing(runner.stream(feed, feed.planned, next_round))):
            committer.add([feed.finish(number, replay) for number, replay in finished.items()])
    with workspace.transaction() as db:
        runs.finish(db, run_id)
    for note in feed.account():
        listener.note(note)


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

    def flush(self) -> None:
        self._commit()
        if self._writing:
            self._writing.result()

    def close(self) -> None:
        with self._thread:
            self.flush()

    def _commit(self) -> None:
        if self._writing:
            self._writing.result()  # no more is paid for while what was paid for cannot be stored
        if self._held:
            self._writing, self._held = self._thread.submit(self._write, self._held), []
        self._due = time.monotonic() + COMMIT_SECONDS

    def _write(self, finished: list[Finished]) -> None:
        with self._workspace.transaction() as db:
            replays.store(db, self._version, self._run_id, finished)

"""The plan and replay stages: what is pending goes through the team, and is committed as it comes back."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass

from filelock import FileLock, Timeout

from secondchair.agents.worker import Assignment
from secondchair.blueprint import Blueprint
from secondchair.errors import SecondchairError
from secondchair.records import Replay, Ticket
from secondchair.stages.dispatch import dispatch, share_slots
from secondchair.stages.listener import Listener
from secondchair.stages.scoring import what_changed
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import replays, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.versions import Version

PAGE = 2000
COMMIT_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the user asked of a backtest."""

    team: str | None = None
    limit: int | None = None
    workers: int | None = None


@dataclass(frozen=True, kw_only=True)
class Plan:
    blueprint: Blueprint
    version: Version
    keys: list[int]


def make_plan(workspace: Workspace, db: Connection, request: Request, listener: Listener) -> Plan:
    blueprint, version = workspace.team(db, request.team)
    if not blueprint.decisions.proposable or not replays.any_tickets(db):
        raise SecondchairError("There is no decided ticket to replay. Check tickets.decision, and the export.")
    if changed := what_changed(db, version):
        listener.note(changed)
    if not version.stored:
        versions.store(db, version)
    keys = replays.pending_keys(db, version, request.limit)

    return Plan(blueprint=blueprint, version=version, keys=keys)


def has_pending(workspace: Workspace, team: str | None) -> bool:
    with workspace.transaction() as db:
        _, version = workspace.team(db, team)
        return not version.stored or bool(replays.pending_keys(db, version, 1))


@contextmanager
def only_backtest(workspace: Workspace, listener: Listener) -> Iterator[None]:
    """A second backtest waits for the first, and then finds its tickets done."""
    lock = FileLock(workspace.state / "backtest.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        listener.note("Another backtest of this project is running. Waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def replay(workspace: Workspace, plan: Plan, workers: int | None, listener: Listener, flow_run: str | None) -> None:
    with workspace.transaction() as db:
        run_id = replays.start_run(db, plan.version, len(plan.keys), flow_run)
        precedents = versions.precedents(db, plan.version) if plan.keys else []
    keys: dict[str, int] = {}

    def tickets() -> Iterator[Ticket]:
        for start in range(0, len(plan.keys), PAGE):
            with workspace.transaction() as db:
                page = replays.tickets(db, plan.keys[start : start + PAGE])
            for key, ticket in page.items():
                keys[ticket.id] = key
                yield ticket

    assignment = Assignment(blueprint=plan.blueprint, precedents=precedents)
    slots, done = share_slots(assignment, len(plan.keys), workers), 0
    with (
        closing(_Committer(workspace, plan.version, run_id)) as committer,
        closing(dispatch(assignment, tickets(), slots)) as stream,
    ):
        for finished in stream:
            committer.add([(keys.pop(replay.ticket_id), replay) for replay in finished])
            if finished:
                listener.replayed(done := done + len(finished), len(plan.keys))
    with workspace.transaction() as db:
        replays.finish_run(db, run_id)


class _Committer:
    """Commits on a thread of its own, so that workers are fed while the warehouse is busy."""

    def __init__(self, workspace: Workspace, version: Version, run_id: int) -> None:
        self._workspace, self._version, self._run_id = workspace, version, run_id
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._held: list[tuple[int, Replay]] = []
        self._due = 0.0

    def add(self, finished: list[tuple[int, Replay]]) -> None:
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

    def _write(self, finished: list[tuple[int, Replay]]) -> None:
        with self._workspace.transaction() as db:
            replays.store(db, self._version, self._run_id, finished)

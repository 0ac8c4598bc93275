"""Worker processes, and how many of them a run gets."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Protocol

from loky import ProcessPoolExecutor, cpu_count

from secondchair.agents import worker
from secondchair.agents.worker import Assignment, Returns
from secondchair.config.teams import PythonTeam, TeamSettings

MAX_DEFAULT_WORKERS = 8
MAX_DEFAULT_LEARNERS = 3
"""Each worker of a precedent team holds its own few hundred megabytes."""
TICKETS_WORTH_A_WORKER = 200


class Worker(Protocol):
    """One long-lived process, here or elsewhere."""

    def submit(self, job: Callable[[Any], Returns], argument: Any, /) -> Future[Returns]: ...

    def kill(self) -> None: ...


class LocalWorker:
    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="secondchair-", ignore_cleanup_errors=True)
        # loky, unlike multiprocessing, does not run the caller's script again in the child.
        self._executor = ProcessPoolExecutor(
            1, initializer=worker.become_worker, initargs=(os.getpid(), self._scratch.name), env=worker.ENVIRONMENT
        )

    def submit(self, job: Callable[[Any], Returns], argument: Any, /) -> Future[Returns]:
        future: Future[Returns] = self._executor.submit(job, argument)
        return future

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self._scratch.cleanup()


_SPARES: ContextVar[list[LocalWorker]] = ContextVar("spares")


@contextmanager
def head_start(team: TeamSettings) -> Iterator[None]:
    """The first workers load their libraries while other things get ready. A team's own code needs one more."""
    spares = [LocalWorker() for _ in range(1 + isinstance(team, PythonTeam))]
    entry = _SPARES.set(spares)
    try:
        for spare in spares:
            spare.submit(worker.warm_up, team.kind)
        yield
    finally:
        _SPARES.reset(entry)
        for spare in spares:
            spare.kill()


def hire_locally() -> Worker:
    return spares.pop() if (spares := _SPARES.get(None)) else LocalWorker()


@dataclass(frozen=True)
class Workforce:
    hire: Callable[[], Worker] = hire_locally
    size: int | None = None
    """Unset: as many as this machine's cores and the work are worth."""

    def divide(self, whole: Assignment, tickets: int) -> list[Assignment]:
        """Each worker's own part of the concurrency, the rate limit and the budget, which then need no more talk."""
        replay, budget = whole.blueprint.replay, whole.budget
        most = 1 if budget else MAX_DEFAULT_LEARNERS if whole.precedents else MAX_DEFAULT_WORKERS
        usual = min(cpu_count(), most, 1 + tickets // TICKETS_WORTH_A_WORKER)
        rate = replay.requests_per_second
        number = min(self.size or usual, replay.concurrency, tickets, max(1, int(rate or tickets)))
        return [
            replace(
                whole,
                slots=(replay.concurrency + i) // number,
                # Whole requests, so that the parts cannot round up past the limit within any one second.
                requests_per_second=rate and (rate if rate < 1 else (int(rate) + i) // number),
                budget=budget and replace(budget, amount=budget.amount / number),
            )
            for i in range(number)
        ]

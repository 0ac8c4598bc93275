"""Worker processes, and how many of them a run gets."""

import os
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol

from loky import ProcessPoolExecutor, cpu_count

from secondchair.agents import worker
from secondchair.agents.worker import Assignment, Returns

MAX_DEFAULT_WORKERS = 8
MAX_DEFAULT_LEARNERS = 3
"""Each worker of a precedent team holds its own few hundred megabytes."""
TICKETS_WORTH_A_WORKER = 200


class Worker(Protocol):
    """One long-lived process, here or elsewhere."""

    def submit(self, job: Callable[[Any], Returns], argument: Any, /) -> "Future[Returns]": ...

    def kill(self) -> None: ...


class LocalWorker:
    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="secondchair-", ignore_cleanup_errors=True)
        # loky, unlike multiprocessing, does not run the caller's script again in the child.
        self._executor = ProcessPoolExecutor(
            1, initializer=worker.become_worker, initargs=(os.getpid(), self._scratch.name), env=worker.ENVIRONMENT
        )

    def submit(self, job: Callable[[Any], Returns], argument: Any, /) -> "Future[Returns]":
        future: Future[Returns] = self._executor.submit(job, argument)
        return future

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)
        self._scratch.cleanup()


def share_slots(assignment: Assignment, tickets: int, workers: int | None) -> list[int]:
    """How many tickets each worker runs at once."""
    concurrency = assignment.blueprint.replay.concurrency
    most = MAX_DEFAULT_LEARNERS if assignment.precedents else MAX_DEFAULT_WORKERS
    usual = min(cpu_count(), most, 1 + tickets // TICKETS_WORTH_A_WORKER)
    number = min(workers or usual, concurrency, tickets)
    return [(concurrency + i) // number for i in range(number)]

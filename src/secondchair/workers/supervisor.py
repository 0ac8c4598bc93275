"""Keeps one worker supplied with jobs, and replaces it if it dies or hangs."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future

from secondchair.agents.runtime.stop import RunHalted
from secondchair.errors import SecondchairError
from secondchair.records import Failure, Replay
from secondchair.workers.protocol import Job, JobBatch, ResultBatch, Worker, WorkerSpec

MAX_BACKLOG = 256
WATCHDOG_GRACE_SECONDS = 2
BUILD_SECONDS = 600


class Supervisor:
    """It never blocks. The pool calls `collect` and `supply` in turn."""

    def __init__(self, spec: WorkerSpec, new_worker: Callable[[], Worker], on_reply: Callable[[], object]) -> None:
        self._spec, self._new_worker, self._on_reply = spec, new_worker, on_reply
        self._patience = spec.team.replay.timeout_seconds + WATCHDOG_GRACE_SECONDS
        self._given: dict[int, Job] = {}
        self._suspects: deque[Job] = deque()
        """Jobs that were in a worker when it died or hung. They run again one at a time, to find the one at fault."""
        self._is_isolating = False
        self._call: Future[ResultBatch] | None = None
        self.capacity = spec.slots + 1
        """How many jobs its worker may hold."""
        self.is_built = self.budget_spent = False
        self._start()

    @property
    def is_idle(self) -> bool:
        return self._call is None

    @property
    def running(self) -> int:
        return min(len(self._given), self._spec.slots)

    def collect(self) -> ResultBatch | None:
        """The worker's reply, if there is one."""
        if self._call is None:
            return None
        if not self._call.done():
            return self._check_for_hang()
        call, self._call = self._call, None
        try:
            results = call.result()
        except BrokenExecutor:
            if not self._given:
                raise SecondchairError(
                    "A worker died while it built the team. Check its code and free memory."
                ) from None
            return self._replace_worker(Failure.CRASH, "Its worker process died.")
        for number in list(results.replays):
            job = self._given.pop(number)
            if number in results.doubtful and not self._is_isolating:
                self._suspects.append(job)
                del results.replays[number]
        # A backlog that follows the worker's pace keeps its slots full, yet leaves little to wait for at the end.
        self.capacity = self._spec.slots + min(1 + 3 * len(results.replays), MAX_BACKLOG)
        self.is_built, self.budget_spent = True, results.budget_spent
        return results

    def take_jobs(self, queue: deque[Job]) -> list[Job]:
        """As many as its worker has room for. Pass them to `supply`."""
        self._is_isolating = self._is_isolating and bool(self._given)
        if self._is_isolating or (self._suspects and self._given):
            jobs = []
        elif self._suspects:
            jobs, self._is_isolating = [self._suspects.popleft()], True
        else:
            jobs = [queue.popleft() for _ in range(min(self.capacity - len(self._given), len(queue)))]
        self._given |= {job.number: job for job in jobs}
        return jobs

    def supply(self, batch: JobBatch) -> None:
        try:
            self._await(self._worker.exchange(batch))
        except BrokenExecutor as error:
            self._await(failed := Future[ResultBatch]())
            failed.set_exception(error)

    def give_back(self) -> list[Job]:
        """The jobs that it will not finish."""
        jobs, self._suspects, self._given = [*self._suspects, *self._given.values()], deque(), {}
        return jobs

    def close(self) -> None:
        self._worker.kill()

    def _start(self) -> None:
        self._worker = self._new_worker()
        self._await(self._worker.start(self._spec))

    def _await(self, call: Future[ResultBatch]) -> None:
        self._call, self._asked = call, time.monotonic()
        call.add_done_callback(lambda _: self._on_reply())

    def _check_for_hang(self) -> ResultBatch | None:
        silent = time.monotonic() - self._asked
        if self._given and silent > self._patience:
            return self._replace_worker(Failure.TIMEOUT, "It blocked its worker past replay.timeout_seconds.")
        if not self._given and silent > BUILD_SECONDS:
            raise SecondchairError(f"The team was not built in {BUILD_SECONDS} s. Check what its code waits for.")
        return None

    def _replace_worker(self, failure: Failure, why: str) -> ResultBatch:
        self.close()
        if self._spec.budget:
            lost = "A worker was lost, and with it the count of what it had spent. Check what is left."
            return ResultBatch(halt=RunHalted(lost))
        held, self._given = list(self._given.values()), {}
        self._start()
        if self._is_isolating:
            return ResultBatch(replays={held[0].number: Replay.of_failure(failure, why)})
        self._suspects.extend(held)
        return ResultBatch()

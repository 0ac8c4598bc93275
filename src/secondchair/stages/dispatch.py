"""Streams tickets to workers and takes replays back, whatever becomes of a worker."""

import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from typing import Any, Protocol

from loky import ProcessPoolExecutor, cpu_count

from secondchair.agents import worker
from secondchair.agents.worker import Assignment, Returns
from secondchair.errors import SecondchairError
from secondchair.records import Failure, Proposal, Replay, Ticket

MAX_DEFAULT_WORKERS = 8
MAX_DEFAULT_LEARNERS = 3
"""Each worker of a precedent team holds its own few hundred megabytes."""
TICKETS_WORTH_A_WORKER = 200
MAX_BACKLOG = 256
WATCHDOG_GRACE_SECONDS = 2


class Worker(Protocol):
    """One long-lived process, here or elsewhere."""

    def submit(self, job: Callable[[Any], Returns], argument: Any, /) -> "Future[Returns]": ...

    def kill(self) -> None: ...


class LocalWorker:
    def __init__(self) -> None:
        # loky, unlike multiprocessing, does not run the caller's script again in the child.
        self._executor = ProcessPoolExecutor(
            1, initializer=worker.become_worker, initargs=(os.getpid(),), env=worker.ENVIRONMENT
        )

    def submit(self, job: Callable[[Any], Returns], argument: Any, /) -> "Future[Returns]":
        future: Future[Returns] = self._executor.submit(job, argument)
        return future

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)


def share_slots(assignment: Assignment, tickets: int, workers: int | None) -> list[int]:
    """How many tickets each worker runs at once."""
    concurrency = assignment.blueprint.replay.concurrency
    most = MAX_DEFAULT_LEARNERS if assignment.precedents else MAX_DEFAULT_WORKERS
    usual = min(cpu_count(), most, 1 + tickets // TICKETS_WORTH_A_WORKER)
    number = min(workers or usual, concurrency, tickets)
    return [(concurrency + i) // number for i in range(number)]


def dispatch(assignment: Assignment, tickets: Iterator[Ticket], slots: list[int]) -> Generator[list[Replay]]:
    """Yields what has finished, often and possibly nothing. Closing it kills the workers."""
    with ExitStack() as stack:
        lanes = [_Lane(replace(assignment, slots=number), tickets) for number in slots]
        for lane in lanes:
            stack.callback(lane.close)
        while busy := [lane for lane in lanes if not lane.idle]:
            wait([lane.call for lane in busy], timeout=0.2, return_when=FIRST_COMPLETED)
            for lane in busy:
                returns = lane.step()
                yield returns.replays
                if returns.halt:
                    raise SecondchairError(f"{returns.halt} Then run the command again: no finished ticket is lost.")


class _Lane:
    """One worker, its successors, and the tickets that it has been given."""

    def __init__(self, assignment: Assignment, tickets: Iterator[Ticket]) -> None:
        self._assignment, self._tickets = assignment, tickets
        self._patience = assignment.blueprint.replay.timeout_seconds + WATCHDOG_GRACE_SECONDS
        self._given: dict[str, Ticket] = {}
        self._suspects: deque[Ticket] = deque()
        """They were in a worker when it died, and run again one at a time."""
        self._alone = False
        self.idle = False
        self._start()

    def step(self) -> Returns:
        if not self.call.done():
            if self._given and time.monotonic() - self._asked > self._patience:
                return self._replace(Failure.TIMEOUT, "It blocked its worker past replay.timeout_seconds.")
            return Returns()
        try:
            returns = self.call.result()
        except BrokenExecutor:
            if not self._given:
                raise SecondchairError("A worker died while it built the team. Check that memory is free.") from None
            return self._replace(Failure.CRASH, "Its worker process died.")
        for replay in returns.replays:
            del self._given[replay.ticket_id]
        self._feed(len(returns.replays))
        return returns

    def close(self) -> None:
        self._worker.kill()

    def _start(self) -> None:
        self._worker: Worker = LocalWorker()
        self.call = self._worker.submit(worker.start, self._assignment)

    def _feed(self, finished: int) -> None:
        self._alone = self._alone and bool(self._given)
        if self._alone or (self._suspects and self._given):
            more = []
        elif self._suspects:
            more, self._alone = [self._suspects.popleft()], True
        else:
            # A backlog that follows the worker's pace keeps its slots full, yet leaves little to wait for at the end.
            backlog = min(1 + 3 * finished, MAX_BACKLOG)
            more = list(islice(self._tickets, max(0, self._assignment.slots + backlog - len(self._given))))
        self._given |= {ticket.id: ticket for ticket in more}
        self.idle = not self._given
        if not self.idle:
            self._asked = time.monotonic()
            try:
                self.call = self._worker.submit(worker.exchange, more)
            except BrokenExecutor as error:
                self.call = Future()
                self.call.set_exception(error)

    def _replace(self, failure: Failure, why: str) -> Returns:
        self.close()
        held, self._given = list(self._given.values()), {}
        returns = Returns()
        if self._alone:
            proposal = Proposal(reason=failure, rationale=why)
            returns.replays.append(Replay(ticket_id=held[0].id, proposal=proposal, stop_reason=failure.value))
        else:
            self._suspects.extend(held)
        self._start()
        return returns

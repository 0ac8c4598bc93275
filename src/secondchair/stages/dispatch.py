"""Streams tickets to workers and takes replays back, whatever becomes of a worker."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice

from secondchair.agents import worker
from secondchair.agents.worker import Assignment, Delivery, Job, Returns
from secondchair.errors import SecondchairError
from secondchair.records import Failure, Proposal, Replay
from secondchair.stages.tempo import Tempo
from secondchair.stages.workers import Worker, hire_locally

MAX_BACKLOG = 256
WATCHDOG_GRACE_SECONDS = 2
BUILD_SECONDS = 600


def dispatch(
    assignments: list[Assignment],
    jobs: Iterator[Job],
    hire: Callable[[], Worker] = hire_locally,
    more_will_come: Callable[[], bool] = bool,
) -> Generator[Returns]:
    """Yields what has finished, often and possibly nothing. Closing it kills the workers.

    When there is nothing left to do, `more_will_come` may wait for further jobs.
    """
    with ExitStack() as stack:
        common = _Common(jobs, hire)
        lanes = common.lanes
        for assignment in assignments:
            lanes.append(_Lane(assignment, common))
            stack.callback(lanes[-1].close)
        while (busy := [lane for lane in lanes if not lane.idle]) or (lanes and more_will_come()):
            if not busy:
                for lane in lanes:
                    lane.feed(0)
                continue
            wait([lane.call for lane in busy], timeout=0.2, return_when=FIRST_COMPLETED)
            for lane in busy:
                yield (returns := lane.step())
                for other in [other for other in lanes if other.idle] if returns.out_of_money else ():
                    other.feed(0)
                if returns.halt:
                    raise SecondchairError(f"{returns.halt} Then run the command again: no finished ticket is lost.")


@dataclass
class _Common:
    """What the lanes share."""

    jobs: Iterator[Job]
    hire: Callable[[], Worker]
    lanes: list[_Lane] = field(default_factory=list)
    handed_back: deque[Job] = field(default_factory=deque)
    """The jobs of a lane whose budget is spent."""
    tempos: defaultdict[str, Tempo] = field(default_factory=lambda: defaultdict(Tempo))
    """By endpoint."""

    def take(self, room: int) -> list[Job]:
        taken = [self.handed_back.popleft() for _ in range(min(room, len(self.handed_back)))]
        return [*taken, *islice(self.jobs, room - len(taken))]

    def shares(self, lane: _Lane) -> dict[str, float]:
        """Each pace is divided as the running tickets are, so the last lane at work has it all."""
        part = lane.running / sum(other.running for other in self.lanes if not other.idle)
        return {endpoint: tempo.rate * part for endpoint, tempo in self.tempos.items()}


class _Lane:
    """One worker, its successors, and the tickets that it has been given."""

    def __init__(self, assignment: Assignment, common: _Common) -> None:
        self._assignment, self._common, self._out_of_money = assignment, common, False
        self._patience = assignment.blueprint.replay.timeout_seconds + WATCHDOG_GRACE_SECONDS
        self._given: dict[int, Job] = {}
        self._suspects: deque[Job] = deque()
        """They were in a worker when it died or stood still, and run again one at a time."""
        self._alone = False
        self.idle = False
        self._start()

    @property
    def running(self) -> int:
        return min(len(self._given), self._assignment.slots)

    def step(self) -> Returns:
        if not self.call.done():
            silent = time.monotonic() - self._asked
            if self._given and silent > self._patience:
                return self._replace(Failure.TIMEOUT, "It blocked its worker past replay.timeout_seconds.")
            if not self._given and silent > BUILD_SECONDS:
                raise SecondchairError(f"The team was not built in {BUILD_SECONDS} s. Check what its code waits for.")
            return Returns()
        try:
            returns = self.call.result()
        except BrokenExecutor:
            if not self._given:
                raise SecondchairError(
                    "A worker died while it built the team. Check its code and free memory."
                ) from None
            return self._replace(Failure.CRASH, "Its worker process died.")
        for endpoint, tally in returns.tallies.items():
            self._common.tempos[endpoint].hear(tally)
        for number in list(returns.replays):
            job = self._given.pop(number)
            if number in returns.doubtful and not self._alone:
                self._suspects.append(job)
                del returns.replays[number]
        if returns.out_of_money:
            self._common.handed_back.extend((*self._suspects, *self._given.values()))
            self.idle = self._out_of_money = True
        else:
            self.feed(len(returns.replays))
        return returns

    def close(self) -> None:
        self._worker.kill()

    def _start(self) -> None:
        self._worker = self._common.hire()
        self.call, self._asked = self._worker.submit(worker.start, self._assignment), time.monotonic()

    def feed(self, finished: int) -> None:
        if self._out_of_money:
            return
        self._alone = self._alone and bool(self._given)
        if self._alone or (self._suspects and self._given):
            more = []
        elif self._suspects:
            more, self._alone = [self._suspects.popleft()], True
        else:
            # A backlog that follows the worker's pace keeps its slots full, yet leaves little to wait for at the end.
            backlog = min(1 + 3 * finished, MAX_BACKLOG)
            more = self._common.take(max(0, self._assignment.slots + backlog - len(self._given)))
        self._given |= {job.number: job for job in more}
        self.idle = not self._given
        if not self.idle:
            self._asked = time.monotonic()
            try:
                self.call = self._worker.submit(worker.exchange, Delivery(more, self._common.shares(self)))
            except BrokenExecutor as error:
                self.call = Future()
                self.call.set_exception(error)

    def _replace(self, failure: Failure, why: str) -> Returns:
        self.close()
        if self._assignment.budget:
            return Returns(halt="A worker was lost, and with it the count of what it had spent. Check what is left.")
        held, self._given = list(self._given.values()), {}
        returns = Returns()
        if self._alone:
            proposal = Proposal(reason=failure, rationale=why)
            returns.replays[held[0].number] = Replay(proposal=proposal, stop_reason=failure.value)
        else:
            self._suspects.extend(held)
        self._start()
        return returns

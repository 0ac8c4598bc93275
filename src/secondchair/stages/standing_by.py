"""Keeps a checked team running in a worker, for tickets that arrive one at a time from any thread."""

import itertools
import queue
import sys
import threading
from concurrent.futures import Future
from contextlib import closing

from secondchair.agents.worker import Job
from secondchair.errors import SecondchairError
from secondchair.records import Failure, Proposal, Replay, Ticket
from secondchair.stages.running import Runner


class StandBy:
    """It is also the iterator of its own jobs: one that runs dry for now, and fills again."""

    def __init__(self, runner: Runner) -> None:
        self._waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._promised: dict[int, Future[Replay]] = {}
        self._numbers, self._wake, self._lock = itertools.count(), threading.Event(), threading.Lock()
        self._built = threading.Event()
        self._stopped: str | None = None
        self._thread = threading.Thread(target=self._serve, args=(runner,), daemon=True)
        self._thread.start()
        self._built.wait()
        if self._stopped:
            raise SecondchairError(self._stopped)

    def submit(self, ticket: Ticket) -> Future[Replay]:
        promise: Future[Replay] = Future()
        with self._lock:
            if self._stopped:
                promise.set_result(_failure(self._stopped))
            else:
                self._promised[number := next(self._numbers)] = promise
                self._waiting.put(Job(number, ticket))
                self._wake.set()
        return promise

    def close(self) -> None:
        """Tickets in flight finish first."""
        with self._lock:
            self._stopped = self._stopped or "It has been closed."
        self._wake.set()
        self._thread.join()

    def __iter__(self) -> StandBy:
        return self

    def __next__(self) -> Job:
        try:
            return self._waiting.get_nowait()
        except queue.Empty:
            raise StopIteration from None

    def _more_will_come(self) -> bool:
        self._built.set()
        while self._waiting.empty() and not self._stopped:
            self._wake.wait()
            self._wake.clear()
        return not self._waiting.empty()

    def _serve(self, runner: Runner) -> None:
        try:
            with closing(runner.stream(self, sys.maxsize, self._more_will_come)) as stream:
                for finished in stream:
                    for number, replay in finished.items():
                        self._promised.pop(number).set_result(replay)
        except Exception as error:
            with self._lock:
                self._stopped = str(error)
            for promise in self._promised.values():
                promise.set_result(_failure(str(error)))
        finally:
            self._built.set()


def _failure(why: str) -> Replay:
    return Replay(proposal=Proposal(reason=Failure.CRASH, rationale=why), stop_reason=Failure.CRASH.value)

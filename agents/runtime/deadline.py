"""A ticket's time limit. Its clock stops for a wait that is not the team's doing, as for a rate limit or the budget."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._started, self._lock = seconds, time.monotonic(), threading.Lock()
        self._pauses, self._paused_at = 0, 0.0

    @property
    def elapsed(self) -> float:
        with self._lock:
            return (self._paused_at if self._pauses else time.monotonic()) - self._started

    @property
    def seconds_left(self) -> float:
        return self._seconds - self.elapsed

    @property
    def has_passed(self) -> bool:
        return not self._pauses and self.seconds_left <= 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        with self._lock:
            self._paused_at, self._pauses = self._paused_at if self._pauses else time.monotonic(), self._pauses + 1
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                self._started += 0 if self._pauses else time.monotonic() - self._paused_at

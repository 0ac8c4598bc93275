"""A ticket's time limit."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._at, self._pauses = time.monotonic() + seconds, 0

    @property
    def seconds_left(self) -> float:
        return self._at - time.monotonic()

    @property
    def has_passed(self) -> bool:
        return not self._pauses and self.seconds_left <= 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For a wait that is not the team's doing, such as for a rate limit or the budget."""
        started, self._pauses = time.monotonic(), self._pauses + 1
        try:
            yield
        finally:
            self._pauses -= 1
            self._at += time.monotonic() - started

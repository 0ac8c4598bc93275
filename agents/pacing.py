"""Spaces out a worker's requests to one endpoint: to a stated limit, and to its share of one that refusals reveal."""

import asyncio
import math
import random
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from time import monotonic

MARGIN = 1.04
"""Requests bunch on the way, so a stated limit is approached no closer than this."""
FIRST_RATE, DOUBLING_SECONDS, RAMP_SECONDS = 200, 0.2, 1.0
"""Sent all at once, the first calls would all be refused before the first refusal was heard."""
LONGEST_HOLD_SECONDS = 0.25


@dataclass
class Tally:
    sent: int = 0
    refused: int = 0


class Pacer:
    def __init__(self, stated: float | None) -> None:
        self.successes = 0
        self.share = math.inf
        """This worker's part of the pace that all workers' refusals have taught."""
        self._stated = stated / MARGIN if stated else math.inf
        self._tally = Tally()
        self._turn, self._last_sent, self._last_due = asyncio.Lock(), -math.inf, -math.inf
        self._lock, self._born = threading.Lock(), monotonic()
        self._hold, self._held_until = 0.0, -math.inf

    @property
    def is_pacing(self) -> bool:
        return min(self._stated, self._unstated()) < math.inf or monotonic() < self._held_until

    async def wait(self, *, at_home: bool) -> None:
        """Calls on the worker's own loop queue up, so that only one of them keeps waking."""
        async with self._turn if at_home else nullcontext():
            while (left := self._claim()) > 0:  # noqa: ASYNC110 (it waits for a time, not an event)
                await asyncio.sleep(min(left, LONGEST_HOLD_SECONDS))  # its share may grow meanwhile

    def sent(self) -> None:
        with self._lock:
            self._tally.sent += 1

    def refused(self) -> None:
        """While refusals keep coming, every call is held back for longer: the longest, until the share is known."""
        with self._lock:
            self._tally.refused += 1
            in_a_row = (now := monotonic()) < self._held_until + LONGEST_HOLD_SECONDS
            hold = 2 * (self._hold if in_a_row else 1 / self.share) if self.share < math.inf else math.inf
            self._hold = min(hold, LONGEST_HOLD_SECONDS)
            self._held_until = now + self._hold
            # The turn comes back, by a random part: workers with equal shares would otherwise collide in step.
            self._last_due -= random.uniform(0.3, 1) / self.share

    def report(self) -> Tally:
        """What has happened since the last report."""
        with self._lock:
            tally, self._tally = self._tally, Tally()
        return tally

    def _claim(self) -> float:
        """Takes the next turn if it is due. Otherwise returns the seconds until then."""
        with self._lock:
            gap, now = 1 / self._unstated(), monotonic()
            if (due := max(self._last_due + gap, self._last_sent + 1 / self._stated, self._held_until)) > now:
                return due - now
            # A learned pace may catch up on a late wake-up. A stated one may not.
            self._last_due, self._last_sent = max(due, now - gap), now
            return 0

    def _unstated(self) -> float:
        age = monotonic() - self._born
        return min(self.share, FIRST_RATE * math.exp2(age / DOUBLING_SECONDS) if age < RAMP_SECONDS else math.inf)

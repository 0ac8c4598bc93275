"""Spaces out the requests to one endpoint: to a stated limit, and to one that its refusals reveal."""

import asyncio
import math
import threading
from collections import deque
from contextlib import nullcontext
from time import monotonic

MARGIN = 1.04
"""Requests bunch on the way, so a stated limit is approached no closer than this."""
WINDOW_SECONDS = 2.0
BACK_OFF = 0.94
CREEP_A_SECOND = 0.02
LEAP_AFTER_SECONDS = 15
"""By then without a refusal, the pace has doubled: the limit was not where it seemed."""
SLOWEST_SHARE = 0.25
FIRST_RATE, DOUBLING_SECONDS, RAMP_SECONDS = 200, 0.2, 1.0
"""Sent all at once, the first calls would all be refused before the first refusal was heard."""
LONGEST_HOLD_SECONDS = 0.25


class Pacer:
    def __init__(self, stated: float | None) -> None:
        self.successes = 0
        self._stated = stated / MARGIN if stated else math.inf
        self._learned, self._learned_at, self._best = math.inf, -math.inf, 0.0
        self._accepted: deque[float] = deque()
        self._turn, self._last = asyncio.Lock(), -math.inf
        self._lock, self._born = threading.Lock(), monotonic()
        self._hold, self._held_until = 0.0, -math.inf

    @property
    def is_pacing(self) -> bool:
        return min(self._stated, self._learned_rate()) < math.inf

    async def wait(self, *, at_home: bool) -> None:
        """Calls on the worker's own loop queue up, so that only one of them keeps waking."""
        async with self._turn if at_home else nullcontext():
            while (left := self._claim()) > 0:  # noqa: ASYNC110 (it waits for a time, not an event)
                await asyncio.sleep(left)

    def accepted(self) -> None:
        with self._lock:
            self.successes += 1
            self._accepted.append(now := monotonic())
            while self._accepted[0] < now - WINDOW_SECONDS:
                self._accepted.popleft()

    def refused(self) -> None:
        """While refusals keep coming, every call is held back for longer. A bunch of them is one lesson in pace."""
        with self._lock:
            if (now := monotonic()) - self._learned_at >= WINDOW_SECONDS * 0.75:
                self._learn(now)
            in_a_row = now < self._held_until + LONGEST_HOLD_SECONDS
            self._hold = min(2 * (self._hold if in_a_row else 1 / self._learned), LONGEST_HOLD_SECONDS)
            self._held_until = now + self._hold

    def _learn(self, now: float) -> None:
        recent = [moment for moment in self._accepted if moment > now - WINDOW_SECONDS]
        seen = len(recent) / max(1.0, now - recent[0]) if recent else 0.0
        self._best = max(self._best * 0.9, seen)
        self._learned = max(min(self._learned_rate(), seen or math.inf) * BACK_OFF, self._best * SLOWEST_SHARE, 1.0)
        self._learned_at = now

    def _claim(self) -> float:
        """Takes the next turn if it is due. Otherwise returns the seconds until then."""
        with self._lock:
            gap, stated_gap, now = 1 / self._learned_rate(), 1 / self._stated, monotonic()
            if (due := max(self._last + max(gap, stated_gap), self._held_until)) > now:
                return due - now
            # A learned pace may catch up on a late wake-up. A stated one may not.
            self._last = max(due, now - gap) if gap > 2 * stated_gap else now
            return 0

    def _learned_rate(self) -> float:
        if self._learned == math.inf:
            age = monotonic() - self._born
            return FIRST_RATE * math.exp2(age / DOUBLING_SECONDS) if age < RAMP_SECONDS else math.inf
        calm = monotonic() - self._learned_at
        return self._learned * (1 + CREEP_A_SECOND * calm + (calm / LEAP_AFTER_SECONDS) ** 4)

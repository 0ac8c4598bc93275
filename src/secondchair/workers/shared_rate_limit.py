"""Learns the pace that an endpoint allows, from what all the workers sent it and what it refused.

A worker that learned alone would take its neighbours' traffic for the limit, and keep to its share after they ended.
"""

import math
from collections import deque
from collections.abc import Mapping
from time import monotonic

from secondchair.agents.models.rate_limit import FIRST_RATE, RequestCounts

WINDOW_SECONDS = 2.0
BACK_OFF = 0.94
CREEP_A_SECOND = 0.02
LEAP_AFTER_SECONDS = 15
"""After this long without a refusal the rate has doubled, in case the limit is higher than it seemed."""
SLOWEST_SHARE = 0.25


class SharedRateLimit:
    def __init__(self) -> None:
        self._learned, self._learned_at, self._best = math.inf, -math.inf, 0.0
        self._admitted: deque[tuple[float, int]] = deque()
        """Counted as they are sent, since a refusal comes back at once and an answer may take many seconds."""

    @property
    def rate(self) -> float:
        """Requests a second, for all the workers together."""
        calm = monotonic() - self._learned_at
        return self._learned * (1 + CREEP_A_SECOND * calm + (calm / LEAP_AFTER_SECONDS) ** 4)

    def record(self, counts: RequestCounts) -> None:
        """Refusals lower the rate, but those that come close together lower it only once."""
        self._admitted.append((now := monotonic(), counts.sent - counts.refused))
        while self._admitted[0][0] < now - WINDOW_SECONDS:
            self._admitted.popleft()
        if counts.refused and now - self._learned_at >= WINDOW_SECONDS * 0.75:
            seen = max(0, sum(count for _, count in self._admitted)) / max(1.0, now - self._admitted[0][0])
            self._best = max(self._best * 0.9, seen)
            self._learned = max(min(self.rate, seen or FIRST_RATE) * BACK_OFF, self._best * SLOWEST_SHARE, 1.0)
            self._learned_at = now


def shares_of(limits: Mapping[str, SharedRateLimit], part: float) -> dict[str, float]:
    """For a worker that runs this part of all running tickets. The last one at work so gets the whole rate."""
    return {endpoint: limit.rate * part for endpoint, limit in limits.items()}

"""Has a slice got worse lately? A CUSUM over its tickets in date order."""

from dataclasses import dataclass, replace
from math import log
from typing import Self

import numpy as np
from numpy.typing import NDArray

NEWEST = 200
"""How many of a segment's newest tickets must be replayed before drift can be ruled out."""
WORSE_ODDS = 9 / 19
LIMIT, WIDE_LIMIT = 4.0, 7.0


@dataclass(frozen=True)
class Cusum:
    """Weighs a rate of agreement against a worse one."""

    rate: float
    worse: float
    limit: float

    @classmethod
    def for_bar(cls, bar: float) -> Self:
        """Worse means that misses run at twice the bar's allowance."""
        return cls(bar, 1 - 2 * (1 - bar), LIMIT)

    def for_live_slice(self, consistency: float) -> Self:
        """A slice that is less than halfway from the bar to 100% would often reach the usual limit by chance."""
        return replace(self, limit=WIDE_LIMIT) if consistency < (1 + self.rate) / 2 else self

    @classmethod
    def for_second_person(cls, rate: float) -> Self:
        """The limit is higher, since a good team runs at this rate and not above it."""
        odds = WORSE_ODDS * rate / (1 - rate)
        return cls(rate, odds / (1 + odds), WIDE_LIMIT)

    def path(self, agreed: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The statistic at the start, and after each ticket."""
        steps = np.where(agreed, log(self.worse / self.rate), log((1 - self.worse) / (1 - self.rate)))
        sums = np.cumsum(np.append(0.0, steps))
        return np.asarray(sums - np.minimum.accumulate(sums))  # the same as s = max(0, s + step)

    def alarmed(self, agreed: NDArray[np.bool_]) -> bool:
        """In a live slice, reaching the limit counts even if it has fallen back since."""
        return bool(self.path(agreed).max() >= self.limit)

"""Has a slice got worse lately? A CUSUM over its tickets in date order."""

from math import log

import numpy as np
from numpy.typing import NDArray

LIMIT = 4.0
NEWEST = 200
"""How many of a segment's newest tickets must be replayed before drift can be ruled out."""


def drift(agreed: NDArray[np.bool_], bar: float) -> float:
    """The statistic after the last ticket: the evidence that misses now run at twice the bar's allowance."""
    return float(path(agreed, bar)[-1])


def alarmed(agreed: NDArray[np.bool_], bar: float) -> bool:
    """In a live slice, reaching the limit counts even if it has fallen back since."""
    return bool(path(agreed, bar).max() >= LIMIT)


def path(agreed: NDArray[np.bool_], bar: float) -> NDArray[np.float64]:
    """The statistic at the start, and after each ticket."""
    worse = 1 - 2 * (1 - bar)
    sums = np.cumsum(np.append(0.0, np.where(agreed, log(worse / bar), log((1 - worse) / (1 - bar)))))
    return np.asarray(sums - np.minimum.accumulate(sums))  # the same as s = max(0, s + step)

"""Has a slice got worse lately? A CUSUM over its tickets in date order."""

from math import log

import numpy as np
from numpy.typing import NDArray

LIMIT = 4.0
NEWEST = 200
"""How many of a segment's newest tickets must be replayed before drift can be ruled out."""


def drift(agreed: NDArray[np.bool_], bar: float) -> float:
    """The statistic after the last ticket: the evidence that misses now run at twice the bar's allowance."""
    worse = 1 - 2 * (1 - bar)
    steps = np.where(agreed, log(worse / bar), log((1 - worse) / (1 - bar)))
    # s = max(0, s + step), run to the end, is the largest sum of any closing stretch.
    return float(np.cumsum(steps[::-1]).max(initial=0.0))

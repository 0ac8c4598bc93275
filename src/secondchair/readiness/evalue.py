"""The sequential test: one-sided beta-binomial mixture e-values, valid after every ticket.

Howard, Ramdas, McAuliffe and Sekhon, arXiv:1810.08240.
"""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from math import inf, log, log1p
from typing import SupportsFloat

lazy from scipy.special import betainc, betaln

ALPHA = 0.05
"""The chance of any false GO in a project, and the level of every proof that a rate is below a bar."""
GRID = 10**10
"""Bounds are found to one part in this many."""
HORIZON = 10**7
"""Forecasts look no further than this many tickets."""


def level(slices: int, attempt: int) -> float:
    """One slice's share of ALPHA. Over all slices and attempts the shares sum to ALPHA."""
    return ALPHA / (slices * attempt * (attempt + 1))


def log_e_above(k: float, n: float, bar: float) -> float:
    """The evidence that a rate seen as k of n is above the bar."""
    if not 0 < bar < 1:
        return inf if bar <= 0 < k else -inf
    f = n - k
    tail = _log(betainc(f + 1, k + 1, 1 - bar))
    return max(-log(f + 1), float(betaln(k + 1, f + 1)) + tail - k * log(bar) - (f + 1) * log1p(-bar))


def log_e_below(k: float, n: float, bar: float) -> float:
    """The evidence that a rate seen as k of n is below the bar."""
    f = n - k
    if not 0 < bar < 1:
        return inf if bar >= 1 and f > 0 else -inf
    tail = _log(betainc(k + 10, f + 1, bar))
    mixture = log(10) + float(betaln(k + 10, f + 1)) + tail - (k + 10) * log(bar) - f * log1p(-bar)
    return max(log(10 / (k + 10)), mixture)


def proved_above(k: float, n: float, bar: float, level: float) -> bool:
    return log_e_above(k, n, bar) >= -log(level)


def proved_below(k: float, n: float, bar: float, level: float = ALPHA) -> bool:
    return log_e_below(k, n, bar) >= -log(level)


@lru_cache(maxsize=4096)
def lower_bound(k: int, n: int, level: float) -> float:
    """The highest bar that the rate is proved above."""
    return (_first(lambda step: not proved_above(k, n, step / GRID, level), 1, GRID) - 1) / GRID


@lru_cache(maxsize=4096)
def upper_bound(k: int, n: int, level: float = ALPHA) -> float:
    """The lowest bar that the rate is proved below."""
    return _first(lambda step: proved_below(k, n, step / GRID, level), 1, GRID) / GRID


@lru_cache(maxsize=4096)
def more_needed(k: int, n: int, bar: float, level: float) -> int | None:
    """How many more tickets at the rate k / n prove it on its side of the bar. None: too close to tell."""
    rate = k / n

    def settled(total: int) -> bool:
        return proved_above(rate * total, total, bar, level) or proved_below(rate * total, total, bar)

    total = _first(settled, n, n + HORIZON)
    return total - n if total < n + HORIZON else None


def _first(holds: Callable[[int], bool], start: int, stop: int) -> int:
    """The first whole number from which `holds` is true, or `stop`."""
    return start + bisect_left(range(start, stop), True, key=holds)


def _log(value: SupportsFloat) -> float:
    return log(value) if float(value) > 0 else -inf

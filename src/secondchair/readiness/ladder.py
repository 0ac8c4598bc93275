"""The ladder: a few cut-offs for each slice, fixed on practice tickets before any evidence is looked at."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

STEPS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
"""Each rung's expected agreement, as a part of the way from the bar to 100%: for 95%, from 95.5% to 99%."""
SHARES = (0.9, 0.8, 0.7, 0.6, 0.5, 0.35, 0.2)
"""Where a second person is the bar there is no rate to aim at, so a rung keeps this share of the proposals."""
RUNGS = len(STEPS) + 1
"""With the whole slice, which is rung 0."""
FEWEST = 20
"""A slice with fewer practice proposals takes the cut-offs of all of them."""


class PracticeScore(NamedTuple):
    segment: str
    decision: str
    score: float


class Ladder:
    def __init__(self, practice: Iterable[PracticeScore], bar: float | None, pooled: Collection[str] = ()) -> None:
        """The `pooled` decisions of a segment share their cut-offs."""
        self._pooled = pooled
        groups, scores = defaultdict(list), []
        for segment, decision, score in practice:
            groups[self._group(segment, decision)].append(score)
            scores.append(score)
        self._usual = _cutoffs(scores, bar)
        self._own = {group: _cutoffs(own, bar) for group, own in groups.items() if len(own) >= FEWEST}

    def __call__(self, segment: str, decision: str) -> tuple[float, ...]:
        """For rungs 1 and up, widest first. One that no proposal reaches is infinite."""
        return self._own.get(self._group(segment, decision), self._usual)

    def _group(self, segment: str, decision: str) -> tuple[str, str | None]:
        return segment, None if decision in self._pooled else decision


def _cutoffs(scores: list[float], bar: float | None) -> tuple[float, ...]:
    if not scores:
        return (math.inf,) * len(STEPS)
    values, times = (column[::-1] for column in np.unique(scores, return_counts=True))
    if bar is None:
        reached = [int((np.cumsum(times) <= share * len(scores)).sum()) for share in SHARES]
    else:
        expected = np.cumsum(values * times) / np.cumsum(times)
        reached = [int((expected >= bar + (1 - bar) * step).sum()) for step in STEPS]
    return tuple(math.inf if not n else 0.0 if n == len(values) else float(values[n - 1]) for n in reached)

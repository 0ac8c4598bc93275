"""What a confidence cut-off would do. It changes no verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

from secondchair.readiness import evalue

GRID = (0.0, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.97, 0.98, 0.99)
"""Fixed beforehand: a cut-off picked by looking at the results would flatter them."""


@dataclass(frozen=True, slots=True)
class Band:
    """The answers whose confidence is from one cut-off of the grid up to the next."""

    segment: str
    decision: str
    floor: float
    agree: int
    answered: int


@dataclass(frozen=True, kw_only=True)
class Cutoff:
    value: float
    answered: int
    coverage: float
    consistency: float | None
    lower_bound: float | None
    passes: bool


def curve(bands: Sequence[Band], tickets: int, bar: float, level: float) -> list[Cutoff]:
    """`level` must be that of the attempt which adopting a cut-off would start."""
    points, shared = [], level / len(GRID)
    for value in GRID:
        agree = sum(band.agree for band in bands if band.floor >= value)
        answered = sum(band.answered for band in bands if band.floor >= value)
        point = Cutoff(
            value=value,
            answered=answered,
            coverage=answered / tickets,
            consistency=agree / answered if answered else None,
            lower_bound=evalue.lower_bound(agree, answered, shared) if answered else None,
            passes=evalue.proved_above(agree, answered, bar, shared),
        )
        points.append(point)
    return points


def safest(points: Sequence[Cutoff]) -> Cutoff | None:
    """The passing cut-off that keeps the most tickets."""
    return next((point for point in points if point.passes), None)

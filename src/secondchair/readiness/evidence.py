"""What a verdict is made from: the outcomes that may be counted, summed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from secondchair.records import Outcome

OVERTURN_DAYS = 30


@dataclass(frozen=True, slots=True, kw_only=True)
class Tally:
    """Tickets that share a segment, both decisions and an outcome."""

    segment: str
    human: str
    proposed: str | None
    outcome: Outcome
    tickets: int
    reason: str | None = None
    first: datetime | None = None
    last: datetime | None = None
    recent: int = 0
    """How many fall in the latest OVERTURN_DAYS of their slice; undated tickets always do."""
    severe: int = 0
    """How many of those a reviewer marked severe."""
    reviewed: int = 0
    excused: int = 0
    """How many a reviewer found the team right on, or no worse than the person."""
    amount: float | None = None
    """The money at stake in them."""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    tallies: tuple[Tally, ...] = ()
    by_date: Mapping[tuple[str, str], NDArray[np.bool_]] = field(default_factory=dict)
    """Per slice, whether each dated, answered ticket agreed, oldest first."""
    newest_pending: Mapping[str, int] = field(default_factory=dict)
    """Per segment, how many of its newest tickets are still to replay."""
    since_alarm: Mapping[tuple[str, str], Counts] = field(default_factory=dict)
    """For each slice that the audit has revoked, its tickets from after that."""
    blocked: int = 0
    """Side effects blocked anywhere in the version, counted or not."""
    blocked_example: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Attempt:
    """One try at a GO. Each is held to a stricter level than the last."""

    number: int
    slices: int
    """Segments times decisions that may be automated, plus one for the whole queue."""


class _InSegment(Protocol):
    @property
    def segment(self) -> str: ...


def by_segment[T: _InSegment](parts: Iterable[T]) -> defaultdict[str, list[T]]:
    found = defaultdict(list)
    for part in parts:
        found[part.segment].append(part)
    return found


def rate(part: int, whole: int) -> float | None:
    return part / whole if whole else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Counts:
    agree: int = 0
    disagree: int = 0
    unknown: int = 0
    error: int = 0
    pending: int = 0

    @classmethod
    def of(cls, tallies: Iterable[Tally]) -> Self:
        sums: Counter[str] = Counter()
        for tally in tallies:
            sums[tally.outcome] += tally.tickets
        return cls(**sums)

    @property
    def answered(self) -> int:
        return self.agree + self.disagree

    @property
    def tickets(self) -> int:
        return self.answered + self.unknown + self.error

    @property
    def consistency(self) -> float | None:
        return rate(self.agree, self.answered)

    @property
    def unknown_rate(self) -> float | None:
        return rate(self.unknown, self.tickets)

    @property
    def error_rate(self) -> float | None:
        return rate(self.error, self.tickets)

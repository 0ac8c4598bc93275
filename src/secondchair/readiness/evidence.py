"""What a verdict is made from: the outcomes that may be counted, summed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum, StrEnum
from typing import Protocol, Self

import numpy as np
from numpy.typing import NDArray

from secondchair.readiness.parts import PartResult
from secondchair.records import Outcome

OVERTURN_DAYS = 30


class Second(IntEnum):
    """How a second person's decision compares with the recorded one. The warehouse's views use these numbers."""

    NONE = 0
    BLANK = 1
    """One was expected, and is not there. It counts as matching."""
    MATCHED = 2
    DIFFERED = 3


type Answers = Counter[tuple[bool, Second]]
"""Answered tickets, by whether the team agreed and what the second person did."""


class Cause(StrEnum):
    """Why an outcome that had been scored was removed or altered."""

    EXCLUDE = "exclude"
    SINCE = "since"
    SETTINGS = "settings"
    CORRECTED = "corrected"


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    """Outcomes of one slice that were removed or altered after they had been scored."""

    cause: Cause
    agreed: bool
    agrees: bool | None
    """None if they no longer count."""
    second: Second = Second.NONE
    tickets: int


@dataclass(frozen=True, slots=True)
class ByDay:
    """A slice's answers, with copies counted once. The four lists run in step."""

    days: Sequence[int | None] = ()
    agreed: Sequence[bool] = ()
    seconds: Sequence[int] = ()
    tickets: Sequence[int] = ()


@dataclass(frozen=True, slots=True)
class InDateOrder:
    """A slice's dated answers, oldest first."""

    agreed: NDArray[np.bool_]
    miss_days: NDArray[np.int64]
    """The day of each disagreement, counted from 1970."""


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
    second: Second = Second.NONE


def answers_of(tallies: Iterable[Tally]) -> Answers:
    found: Answers = Counter()
    for tally in tallies:
        if tally.outcome in (Outcome.AGREE, Outcome.DISAGREE):
            found[tally.outcome is Outcome.AGREE, tally.second] += tally.tickets
    return found


@dataclass(frozen=True, kw_only=True)
class Evidence:
    tallies: tuple[Tally, ...] = ()
    by_date: Mapping[tuple[str, str], InDateOrder] = field(default_factory=dict)
    by_day: Mapping[tuple[str, str], ByDay] = field(default_factory=dict)
    parts: Mapping[tuple[str, str], Sequence[PartResult]] = field(default_factory=dict)
    changes: Mapping[tuple[str, str], Sequence[Change]] = field(default_factory=dict)
    """These four are by slice."""
    log_exclusion_ways: float = 0.0
    """The logarithm of the number of exclusions that could have been chosen in place of the present ones."""
    newest_pending: Mapping[str, int] = field(default_factory=dict)
    """Per segment, how many of its newest tickets are still to replay."""
    since_alarm: Mapping[tuple[str, str], Answers] = field(default_factory=dict)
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
    last_import: int = 0
    """The latest import when it began. Tickets from later ones are fresh."""
    has_begun: bool = True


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

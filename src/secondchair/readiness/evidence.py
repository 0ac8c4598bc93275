"""What a verdict is made from: the outcomes that may be counted, summed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from secondchair.readiness.parts import PartResult
from secondchair.records import Outcome

OVERTURN_DAYS = 30
UNDATED = -(10**6)
"""In place of a day: it is before the year 1."""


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
    PRACTICE = "practice"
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
    rung: int = 0


class ByDay(NamedTuple):
    """A slice's answers, with copies counted once. Its arrays are the columns of a table."""

    day: NDArray[np.integer]
    """Counted from 1970, or UNDATED."""
    agreed: NDArray[np.bool_]
    second: NDArray[np.integer]
    tickets: NDArray[np.integer]
    rung: NDArray[np.integer]

    @classmethod
    def of(cls, parts: Sequence[ByDay], rung: int) -> Self:
        """The rows of them all that are within the rung."""
        within = [[column[kept] for column in part] for part in parts for kept in [part.rung >= rung]]
        return cls(*map(np.concatenate, zip(*within or [[np.zeros(0, int)] * len(cls._fields)], strict=True)))


@dataclass(frozen=True, slots=True)
class InDateOrder:
    """A slice's dated answers, oldest first."""

    SECOND: ClassVar[int] = 2**29
    places: NDArray[np.int64]
    """One number each, which sorts quickly: SECOND * Unix time + 16 * a draw + 2 * rung + 1 if it agreed."""

    @property
    def agreed(self) -> NDArray[np.bool_]:
        return np.asarray(self.places & 1 == 1)

    @property
    def miss_days(self) -> NDArray[np.int64]:
        """The day of each disagreement, counted from 1970."""
        return self.places[~self.agreed] // (self.SECOND * 86400)

    @classmethod
    def of(cls, parts: Sequence[InDateOrder], rung: int) -> Self:
        """The answers of them all that are within the rung."""
        within = [part.places[part.places & 15 >= 2 * rung] if rung else part.places for part in parts]
        return cls(within[0] if len(within) == 1 else np.sort(np.concatenate(within)))


class Tally(NamedTuple):
    """Tickets that share a segment, both decisions and an outcome."""

    segment: str
    human: str
    proposed: str | None
    outcome: Outcome
    tickets: int
    second: Second = Second.NONE
    reason: str | None = None
    rung: int = 0
    """The narrowest rung of their slice's ladder that they are within. They are within every wider one too."""
    first: datetime | None = None
    last: datetime | None = None
    recent: int = 0
    """How many of a slice's fall in its latest OVERTURN_DAYS; undated tickets always do."""
    severe: int = 0
    """How many of those a reviewer marked severe."""
    reviewed: int = 0
    excused: int = 0
    """How many a reviewer found the team right on, or no worse than the person."""
    amount: float | None = None
    """The money at stake in them."""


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
    parts: Mapping[tuple[str, str], Sequence[tuple[int, PartResult]]] = field(default_factory=dict)
    changes: Mapping[tuple[str, str], Sequence[Change]] = field(default_factory=dict)
    """These four are by slice. Each part's result comes with its rung."""
    log_exclusion_ways: float = 0.0
    """The logarithm of the number of exclusions that could have been chosen in place of the present ones."""
    newest_pending: Mapping[str, int] = field(default_factory=dict)
    """Per segment, how many of its newest tickets are still to replay."""
    since_alarm: Mapping[tuple[str, str], Sequence[Tally]] = field(default_factory=dict)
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


@dataclass(frozen=True, kw_only=True)
class SliceEvidence:
    """Of one slice, or of several that are proved together."""

    tallies: Sequence[Tally]
    all_dated: Sequence[InDateOrder]
    all_by_day: Sequence[ByDay]
    """These two are long, so they are joined and cut down to the rung only when they are needed."""
    rung: int = 0
    parts: Sequence[tuple[int, PartResult]]
    changes: Sequence[Change]
    since_alarm: Sequence[Tally] | None

    @classmethod
    def of(cls, evidence: Evidence, key: tuple[str, str], tallies: Sequence[Tally]) -> Self:
        return cls(
            tallies=tallies,
            all_dated=[evidence.by_date[key]] if key in evidence.by_date else [],
            all_by_day=[evidence.by_day[key]] if key in evidence.by_day else [],
            parts=evidence.parts.get(key, ()),
            changes=evidence.changes.get(key, ()),
            since_alarm=evidence.since_alarm.get(key),
        )

    @classmethod
    def pooled(cls, members: Sequence[SliceEvidence]) -> Self:
        """They are all within the same rung."""
        return cls(
            tallies=[tally for member in members for tally in member.tallies],
            all_dated=[dated for member in members for dated in member.all_dated],
            all_by_day=[by_day for member in members for by_day in member.all_by_day],
            rung=members[0].rung,
            parts=(),
            changes=[change for member in members for change in member.changes],
            since_alarm=[tally for member in members for tally in member.since_alarm or ()],
        )

    def within(self, rung: int) -> SliceEvidence:
        if not rung:
            return self
        return replace(
            self,
            rung=rung,
            tallies=[tally for tally in self.tallies if tally.rung >= rung],
            parts=[part for part in self.parts if part[0] >= rung],
            changes=[change for change in self.changes if change.rung >= rung],
            since_alarm=self.since_alarm and [tally for tally in self.since_alarm if tally.rung >= rung],
        )

    @property
    def dated(self) -> InDateOrder | None:
        return InDateOrder.of(self.all_dated, self.rung) if self.all_dated else None

    @property
    def by_day(self) -> ByDay:
        return ByDay.of(self.all_by_day, self.rung)

    @cached_property
    def counts(self) -> Counts:
        return Counts.of(self.tallies)

    @cached_property
    def answers(self) -> Answers:
        return answers_of(self.tallies)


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

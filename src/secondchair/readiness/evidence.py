"""What a verdict is made from: the outcomes that may be counted, summed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import ClassVar, NamedTuple, Protocol, Self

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


class DayCount(NamedTuple):
    """Answers of one slice and day, with copies counted once."""

    day: int | None
    agreed: bool
    second: int
    tickets: int
    rung: int = 0


@dataclass(frozen=True, slots=True)
class InDateOrder:
    """A slice's dated answers, oldest first."""

    SECOND: ClassVar[int] = 2**29
    places: NDArray[np.int64]
    """One number each, which sorts quickly: SECOND * Unix time + 16 * a draw + 2 * rung + 1 if it agreed."""

    @property
    def agreed(self) -> NDArray[np.bool_]:
        return np.asarray(self.places % 2 == 1)

    @property
    def miss_days(self) -> NDArray[np.int64]:
        """The day of each disagreement, counted from 1970."""
        return self.places[~self.agreed] // (self.SECOND * 86400)

    def within(self, rung: int) -> InDateOrder:
        return InDateOrder(self.places[self.places % 16 >= 2 * rung])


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
    rung: int = 0
    """The narrowest rung of their slice's ladder that they are within. They are within every wider one too."""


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
    by_day: Mapping[tuple[str, str], Sequence[DayCount]] = field(default_factory=dict)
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
    dated: InDateOrder | None
    by_day: Sequence[DayCount]
    parts: Sequence[tuple[int, PartResult]]
    changes: Sequence[Change]
    since_alarm: Sequence[Tally] | None

    @classmethod
    def of(cls, evidence: Evidence, key: tuple[str, str], tallies: Sequence[Tally]) -> Self:
        return cls(
            tallies=tallies,
            dated=evidence.by_date.get(key),
            by_day=evidence.by_day.get(key, ()),
            parts=evidence.parts.get(key, ()),
            changes=evidence.changes.get(key, ()),
            since_alarm=evidence.since_alarm.get(key),
        )

    @classmethod
    def pooled(cls, members: Sequence[SliceEvidence]) -> Self:
        places = [member.dated.places for member in members if member.dated]
        return cls(
            tallies=[tally for member in members for tally in member.tallies],
            dated=InDateOrder(np.sort(np.concatenate(places))) if places else None,
            by_day=[day for member in members for day in member.by_day],
            parts=(),
            changes=[change for member in members for change in member.changes],
            since_alarm=[tally for member in members for tally in member.since_alarm or ()],
        )

    def within(self, rung: int) -> SliceEvidence:
        if not rung:
            return self
        return SliceEvidence(
            tallies=[tally for tally in self.tallies if tally.rung >= rung],
            dated=self.dated and self.dated.within(rung),
            by_day=[day for day in self.by_day if day.rung >= rung],
            parts=[part for part in self.parts if part[0] >= rung],
            changes=[change for change in self.changes if change.rung >= rung],
            since_alarm=self.since_alarm and [tally for tally in self.since_alarm if tally.rung >= rung],
        )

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

"""Readiness as the terminal, the dashboard and Python all show it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

lazy import pandas as pd

from secondchair.config.policy import Policy
from secondchair.formatting import count, percent
from secondchair.gate.permit import FIRST_SHARE, MAX_SHARE
from secondchair.names import SliceKey, slice_key, slice_name
from secondchair.readiness import evalue
from secondchair.readiness.criteria import Check, Criterion, Verdict
from secondchair.readiness.evidence import Answers, Counts, Tally, rate
from secondchair.readiness.parts import PartResult
from secondchair.readiness.robustness import Robustness
from secondchair.readiness.second_person import SecondPerson
from secondchair.records import Outcome

SLICE_COLUMNS = (
    *("segment", "decision", "verdict", "reasons", "automate", "answered", "agree"),
    *("consistency", "lower_bound", "upper_bound", "unknown_rate"),
)
COUNT_FIELDS = ("tickets", "agree", "disagree", "unknown", "error", "pending")


@dataclass(frozen=True, kw_only=True)
class Judged:
    """Counts, and the criteria that they were held to."""

    counts: Counts
    level: float
    criteria: tuple[Criterion, ...]
    answers: Answers
    parts: tuple[PartResult, ...]
    """Those that ever differed."""
    disclosures: tuple[str, ...]
    """What was removed or altered after it had been scored."""

    @property
    def second_person(self) -> SecondPerson | None:
        return SecondPerson.of(self.answers)

    @property
    def findings(self) -> list[str]:
        """What a signer must know beside the rates."""
        second = [f"{self.second_person}."] if self.second_person else []
        return [*self.disclosures, *(f"The {part}" for part in self.parts), *second]

    @property
    def details(self) -> dict[str, Any]:
        return {
            "parts": [asdict(part) for part in self.parts],
            "second_person": asdict(second) if (second := self.second_person) else None,
            "disclosures": list(self.disclosures),
        }

    @cached_property
    def verdict(self) -> Verdict:
        return Verdict.of_all(criterion.verdict for criterion in self.criteria)

    @property
    def blockers(self) -> list[Criterion]:
        """What stands in the way: first what is ruled out, then what more tickets would not mend."""
        failing = (c for c in self.criteria if c.verdict is not Verdict.GO)
        return sorted(failing, key=lambda c: (c.verdict is not Verdict.NO_GO, not c.is_lasting))

    @property
    def reasons(self) -> list[str]:
        """The blockers; for a GO, what earned it."""
        return list(dict.fromkeys(c.detail for c in self.blockers)) or [self.criteria[0].detail]

    @property
    def agree(self) -> int:
        return self.counts.agree

    @property
    def answered(self) -> int:
        return self.counts.answered

    @property
    def consistency(self) -> float | None:
        return self.counts.consistency

    @property
    def bounded(self) -> tuple[int, int]:
        """The agreements and the answers that its bounds are about."""
        return self.agree, self.answered

    @property
    def lower_bound(self) -> float | None:
        return evalue.lower_bound(*self.bounded, self.level) if self.answered else None

    @property
    def upper_bound(self) -> float | None:
        return evalue.upper_bound(*self.bounded) if self.answered else None


@dataclass(frozen=True, kw_only=True)
class SliceScope:
    """The part of a slice that was judged."""

    rung: int
    cutoff: float
    """The least score within it; 0 for the whole slice."""
    proposed: int
    """The slice's answers, within it or not."""
    pool: int = 0
    """How many decisions it was judged together with, counting itself."""

    def lead_in(self, answered: int) -> str:
        if self.pool > 1:
            return f"For {self.pool} decisions together{', within the scope' * bool(self.rung)}: "
        return (
            f"Within its scope ({percent(answered / self.proposed, 0)} of its proposals): "
            if self.rung and answered
            else ""
        )


@dataclass(frozen=True, kw_only=True)
class Slice(Judged):
    """A segment and the decision that the team proposed in it: the unit of rollout."""

    segment: str
    decision: str
    automate: bool
    segment_counts: Counts
    reviewed: int
    """Of its disagreements."""
    newest: datetime | None
    scope: SliceScope
    """Its counts are of the answers within this."""
    tested: Answers
    """What its proof and its bounds are about: its own answers, or its pool's."""
    open_rungs: tuple[Slice, ...] = ()
    """The same slice at the rungs that more tickets could still prove, if those were asked for."""

    @property
    def bounded(self) -> tuple[int, int]:
        return sum(tickets for (agreed, _), tickets in self.tested.items() if agreed), self.tested.total()

    @property
    def shown_bound(self) -> float | None:
        """A pool's bound would flatter a decision whose own record falls short."""
        return None if any(c.check is Check.OWN_RECORD for c in self.blockers) else self.lower_bound

    @property
    def key(self) -> SliceKey:
        return slice_key(self.segment, self.decision)

    @property
    def name(self) -> str:
        return slice_name(self.segment, self.decision)

    @property
    def unknown_rate(self) -> float | None:
        """Of its segment: an UNKNOWN belongs to no slice."""
        return self.segment_counts.unknown_rate

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in SLICE_COLUMNS} | self.details | {"scope": asdict(self.scope)}


@dataclass(frozen=True, kw_only=True)
class Segment:
    name: str
    counts: Counts
    unknown_rates: Mapping[str, float]
    """By reason, as shares of its tickets."""
    coverage: float


@dataclass(frozen=True, kw_only=True)
class Judgement(Judged):
    """The verdict on a whole queue, and on each of its slices."""

    slices: tuple[Slice, ...]
    segments: tuple[Segment, ...]
    tallies: tuple[Tally, ...]
    in_scope: tuple[Tally, ...]
    """The same, without the proposals that are outside their slice's scope."""
    promise: str | None
    unknown_reasons: Mapping[str, int]
    commonest: tuple[str, float] | None
    """People's commonest decision, and how often always giving it would agree with them."""

    @property
    def tickets(self) -> int:
        return self.counts.tickets

    @property
    def disagree(self) -> int:
        return self.counts.disagree

    @property
    def unknown(self) -> int:
        return self.counts.unknown

    @property
    def error(self) -> int:
        return self.counts.error

    @property
    def pending(self) -> int:
        return self.counts.pending

    @property
    def unknown_rate(self) -> float | None:
        return self.counts.unknown_rate

    @property
    def error_rate(self) -> float | None:
        return self.counts.error_rate

    @property
    def ready(self) -> list[Slice]:
        return [s for s in self.slices if s.verdict is Verdict.GO]

    @property
    def ready_cutoffs(self) -> tuple[tuple[str, str, float], ...]:
        return tuple((s.segment, s.decision, s.scope.cutoff) for s in self.ready)

    @property
    def coverage(self) -> float | None:
        """The share of tickets that fall in a GO slice."""
        return sum(s.answered for s in self.ready) / self.tickets if self.tickets else None

    @property
    def adjudicated(self) -> float | None:
        """Consistency if excused disagreements counted as agreements. Optimistic: no verdict uses it."""
        return rate(self.agree + sum(t.excused for t in self.tallies if t.outcome is Outcome.DISAGREE), self.answered)

    @property
    def headline(self) -> str:
        if not self.tickets:
            return "No verdict yet: no ticket has been replayed for this version."
        if self.promise and not self.ready:
            return "No part of the queue is proved safe for it to take."
        if self.promise:
            together = " That is proved for its decisions together, not for each." * any(
                s.scope.pool > 1 for s in self.ready
            )
            return f"It can take {percent(self.coverage, 0)} of tickets, {self.promise}.{together}"
        queue = {
            Verdict.GO: "Ready for the whole queue.",
            Verdict.NO_GO: "Not ready for the whole queue.",
            Verdict.NEED_MORE_DATA: "Not yet proved ready for the whole queue.",
        }[self.verdict]
        if not self.ready:
            return f"{queue} No slice is ready."
        ready = count(len(self.ready), "slice is", "slices are")
        return f"{queue} {ready} ready, covering {percent(self.coverage, 0)} of tickets."

    @property
    def has_scope(self) -> bool:
        """Whether any slice is judged on less than all its proposals."""
        return any(part.scope.rung for part in self.slices)

    @property
    def figures(self) -> str:
        bound = f" (at least {percent(self.lower_bound)})" if self.answered else ""
        measure = "In scope or not: consistency" if self.has_scope else "Consistency"
        return (
            f"{measure} {percent(self.consistency)}{bound}, UNKNOWN {percent(self.unknown_rate)}, "
            f"errors {percent(self.error_rate)}, on {count(self.tickets, 'ticket')}; {self.pending:,} pending."
        )

    def part(self, decision: str, segment: str | None) -> list[Slice]:
        """The slices of a decision: in one segment, or in all."""
        return [s for s in self.slices if s.key == slice_key(s.segment if segment is None else segment, decision)]

    def to_dict(self) -> dict[str, Any]:
        rates = ("consistency", "lower_bound", "upper_bound", "unknown_rate", "error_rate", "coverage")
        names = ("verdict", "headline", "reasons", *COUNT_FIELDS, *rates, "level", "unknown_reasons")
        return (
            {name: getattr(self, name) for name in names}
            | self.details
            | {"slices": [s.to_dict() for s in self.slices]}
        )

    def to_pandas(self) -> pd.DataFrame:
        """One row per slice."""

        return pd.DataFrame([s.to_dict() for s in self.slices], columns=list(SLICE_COLUMNS))


@dataclass(frozen=True, kw_only=True)
class Estimates:
    """Coverage, had things been otherwise. Only consistency is judged for these, and no permit rests on them."""

    at_bars: Mapping[float, float]
    baseline: float | None
    """Of the embedded baseline alone, on the decision without its parts."""

    @property
    def sentences(self) -> list[str]:
        bars = ", ".join(f"{percent(share, 0)} at {bar:.0%}" for bar, share in self.at_bars.items())
        alone = f"The embedded baseline alone would take about {percent(self.baseline, 0)} (an estimate)."
        return [f"At other bars the team would take about {bars} (estimates).", *[alone] * (self.baseline is not None)]

    def to_dict(self) -> dict[str, Any]:
        return {"baseline": self.baseline, "at_bars": {f"{bar:g}": share for bar, share in self.at_bars.items()}}


@dataclass(frozen=True)
class Stability:
    """Of the tickets that were run more than once, those that got the same decision each time."""

    stable: int
    repeated: int

    @property
    def rate(self) -> float | None:
        return rate(self.stable, self.repeated)


@dataclass(frozen=True, kw_only=True)
class Readiness(Judgement):
    """The judgement of one version of one team."""

    team: str
    version: str
    attempt: int
    levelled_slices: int
    """The number of slices that its attempt's level was shared among."""
    commonest_error: str | None
    policy: Policy
    robustness: Robustness
    stability: Stability
    notes: tuple[str, ...]
    """What a reader should know that changes no verdict."""
    fresh: Judgement | None
    """The tickets imported after the attempt began, judged alone: from the second attempt on, or after corrections."""
    days: Mapping[datetime, Counts]
    estimates: Estimates | None = None
    stale: str | None = None
    """For a reader that starts no attempt: how the config has changed since this one."""

    def highest_share(self, part: Slice) -> float:
        """After the first attempt the team may be tuned to the history, so only fresh tickets can raise it."""
        return MAX_SHARE if self._untuned(part) else FIRST_SHARE

    def cutoff_for(self, part: Slice, share: float) -> float:
        """Over the first share, the scope is no wider than the fresh tickets prove."""
        untuned = self._untuned(part) if share > FIRST_SHARE else None
        return max(part.scope.cutoff, untuned.scope.cutoff if untuned else 0)

    def _untuned(self, part: Slice) -> Slice | None:
        found = self.fresh.part(part.decision, part.segment) if self.fresh and self.attempt > 1 else [part]
        return found[0] if found and found[0].verdict is Verdict.GO else None

    @property
    def remarks(self) -> list[str]:
        """What is worth reading beside the verdict. None quotes a ticket, as `commonest_error` may."""
        remarks = [
            *filter(None, [self.stale]),
            *self.findings,
            *(self.estimates.sentences if self.estimates else ()),
            *self.notes,
        ]
        if self.unknown_reasons:
            reasons = ", ".join(f"{reason} {number:,}" for reason, number in self.unknown_reasons.items())
            remarks.append(f"UNKNOWN by reason: {reasons}.")
        if self.commonest:
            decision, share = self.commonest
            remarks.append(f'Always answering "{decision}" would agree with people on {percent(share)} of tickets.')
        if repeated := self.stability.repeated:
            remarks.append(
                f"It agrees with itself on {percent(self.stability.rate)} of {count(repeated, 'repeated ticket')}; "
                f"{repeated - self.stability.stable:,} unstable."
            )
        if self.robustness.results:
            remarks.append(self.robustness.headline)
        if self.fresh:
            found = f"{self.fresh.headline} {self.fresh.figures}" if self.fresh.tickets else "none replayed yet."
            remarks.append(f"On fresh tickets alone, which nobody could have tuned this version to: {found}")
        return remarks

    def to_dict(self) -> dict[str, Any]:
        return {
            "team": self.team,
            "version": self.version,
            **super().to_dict(),
            "attempt": self.attempt,
            "prove": self.policy.prove,
            "estimates": self.estimates.to_dict() if self.estimates else None,
            "robustness": self.robustness.score,
            "stability": self.stability.rate,
            "notes": [*self.disclosures, *self.notes, *filter(None, [self.commonest_error, self.stale])],
            "fresh": self.fresh.to_dict() if self.fresh else None,
        }

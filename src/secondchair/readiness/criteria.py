"""The criteria of a verdict, one function each. Each says in plain words how it stands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, StrEnum

import numpy as np
from numpy.typing import NDArray

from secondchair.config.policy import Policy
from secondchair.formatting import count, percent
from secondchair.readiness import evalue
from secondchair.readiness.drift import Cusum
from secondchair.readiness.evidence import OVERTURN_DAYS, Counts, Evidence, InDateOrder, Tally
from secondchair.records import Outcome

CATCH_SAMPLE = 20
FEWEST_IN_A_POOL = 20


class Verdict(StrEnum):
    GO = "GO"
    NO_GO = "NO_GO"
    NEED_MORE_DATA = "NEED_MORE_DATA"

    @classmethod
    def of_all(cls, verdicts: Iterable[Verdict]) -> Verdict:
        """GO only if there is at least one, and every one is GO."""
        found = set(verdicts)
        return cls.NO_GO if cls.NO_GO in found else cls.GO if found == {cls.GO} else cls.NEED_MORE_DATA


GO, NO_GO, OPEN = Verdict.GO, Verdict.NO_GO, Verdict.NEED_MORE_DATA


class Check(Enum):
    """Which criterion. Code compares these, and only people read their values."""

    CONSISTENCY = "Consistency"
    SPREAD = "Spread"
    RECOUNT = "As first scored"
    OWN_RECORD = "Its own record"
    ERROR_RATE = "Error rate"
    CATCH_RATE = "Catch rate"
    DAYS = "Days covered"
    OVERTURNS = "Overturns"
    DRIFT = "Drift"
    SIDE_EFFECTS = "Side effects"
    SINCE_ROLLBACK = "Since the rollback"
    ALLOWED = "Allowed"
    EVERY_SLICE = "Every slice"
    OVERALL_CONSISTENCY = "Overall consistency"
    UNKNOWN_RATE = "UNKNOWN rate"


@dataclass(frozen=True, slots=True)
class Criterion:
    check: Check
    verdict: Verdict
    finding: str
    example: str = ""
    """It may quote a ticket."""
    brief: str = ""
    """A few words for a table's cell, where the check's name alone would say too little."""
    is_lasting: bool = False
    """Whether more tickets of the same kind would leave it open."""

    @property
    def name(self) -> str:
        return self.check.value

    @property
    def detail(self) -> str:
        return f"{self.finding} {self.example}".strip()


def consistency(own: Counts, of_tickets: int, bar: float, level: float) -> Criterion:
    """`of_tickets` is how many replayed tickets it took to yield these answers."""
    k, n = own.agree, own.answered
    seen = f"Agrees with people on {percent(own.consistency)} of {count(n, 'answered ticket')}"
    if evalue.proved_above(k, n, bar, level):
        return Criterion(Check.CONSISTENCY, GO, f"{seen}, proved above the {_bar(bar)} bar.")
    if evalue.proved_below(k, n, bar):
        return Criterion(Check.CONSISTENCY, NO_GO, f"{seen}, {gap(k / n, bar)} and proved below it.")
    more = evalue.more_needed(k, n, bar, level)
    if more is None:
        return Criterion(
            Check.CONSISTENCY,
            OPEN,
            f"{seen}, too close to the {_bar(bar)} bar for more to settle it.",
            brief="Too close to the bar",
            is_lasting=True,
        )
    result = "prove it" if k / n > bar else "rule it out"
    return Criterion(
        Check.CONSISTENCY,
        OPEN,
        f"{seen}, {gap(k / n, bar)}, which could be chance. At this rate about {_rough(more)} more answers "
        f"(from {_rough(more * of_tickets / n)} more tickets) would {result}.",
        brief=f"Needs about {_rough(more * of_tickets / n)} more tickets" if k / n > bar else "Under the bar so far",
    )


def ceiling(name: Check, what: str, k: int, n: int, most: float, level: float) -> Criterion:
    """A rate that must be observed at or under `most`."""
    if not n:
        return Criterion(name, OPEN, "No ticket has been replayed yet.")
    seen = f"{percent(k / n)} of {count(n, 'ticket')} {what}"
    if k / n <= most:
        return Criterion(name, GO, f"{seen}, within the {_bar(most)} allowed.")
    over = f"{seen}, {_points(k / n - most)} over the {_bar(most)} allowed"
    if evalue.proved_above(k, n, most, level):
        return Criterion(name, NO_GO, f"{over}, and proved so.")
    return Criterion(name, OPEN, f"{over}.{_to_rule_out(k, n, most, level)}")


def own_record(own: Counts, *, is_at_bar: bool) -> Criterion:
    """For a decision in a pool, whose proof is about the pool and not about it."""
    seen = f"By itself it agrees on {percent(own.consistency)} of {count(own.answered, 'ticket')}"
    if own.answered < FEWEST_IN_A_POOL:
        return Criterion(Check.OWN_RECORD, OPEN, f"{seen}; {FEWEST_IN_A_POOL} are needed.")
    return Criterion(
        Check.OWN_RECORD, GO if is_at_bar else OPEN, f"{seen}{'' if is_at_bar else ', which is under the bar'}."
    )


def catch_rate(counts: Counts, missed: int, least: float, level: float) -> Criterion:
    """Guards against a team that gives one answer to everything, where people nearly always do too.

    `counts` is of the segment's tickets that people decided otherwise, and the team proposed this on `missed` of them.
    """
    if least == 0:
        return Criterion(Check.CATCH_RATE, GO, "Not required: min_catch is 0.")
    n, needed = counts.tickets, min(CATCH_SAMPLE, counts.tickets + counts.pending)
    if not needed:
        return Criterion(
            Check.CATCH_RATE,
            OPEN,
            "People never decided otherwise here, so nothing shows that the team would notice an exception. "
            "Import such tickets, or set min_catch = 0.",
            brief="No exception to catch",
            is_lasting=True,
        )
    k = n - missed
    seen = f"Held back on {k:,} of the {count(n, 'ticket')} that people decided otherwise"
    if evalue.proved_below(k, n, least):
        return Criterion(Check.CATCH_RATE, NO_GO, f"{seen}, {gap(k / n, least)} and proved below it.")
    if n < needed:
        return Criterion(Check.CATCH_RATE, OPEN, f"{seen}; replay {needed - n} more of those to judge it.")
    if k / n < least:
        return Criterion(Check.CATCH_RATE, OPEN, f"{seen}, {gap(k / n, least)}.{_to_rule_out(k, n, least, level)}")
    return Criterion(Check.CATCH_RATE, GO, f"{seen} ({percent(k / n)}; {_bar(least)} needed).")


def span(own: Sequence[Tally], min_days: int) -> Criterion:
    dates = [date for tally in own for date in (tally.first, tally.last) if date]
    if not dates:
        if min_days == 0:
            return Criterion(Check.DAYS, GO, "Not required: min_days is 0.")
        return Criterion(
            Check.DAYS,
            OPEN,
            f"Its tickets have no dates, so {count(min_days, 'day')} cannot be shown. "
            "Set tickets.decided_at, or min_days = 0.",
            brief="No dates",
            is_lasting=True,
        )
    days = (max(dates) - min(dates)).days
    seen = f"Its tickets span {count(days, 'day')}"
    if days >= min_days:
        return Criterion(Check.DAYS, GO, f"{seen} ({min_days} needed).")
    more = count(min_days - days, "more day")
    return Criterion(Check.DAYS, OPEN, f"{seen}; tickets from {more} are needed.", brief=f"Needs {more}")


def overturns(own: Sequence[Tally], policy: Policy) -> Criterion:
    critical = {(pair.team, pair.person) for pair in policy.critical}
    missed = [tally for tally in own if tally.outcome is Outcome.DISAGREE]
    found = sum(tally.recent if (tally.proposed, tally.human) in critical else tally.severe for tally in missed)
    return Criterion(
        Check.OVERTURNS,
        GO if found <= policy.max_overturns else NO_GO,
        f"{count(found, 'severe disagreement')} in its latest {OVERTURN_DAYS} days ({policy.max_overturns} allowed).",
    )


def drift(dated: InDateOrder | None, newest_pending: int, cusum: Cusum | None) -> Criterion:
    if cusum is None:
        return Criterion(Check.DRIFT, OPEN, "A decline cannot be measured until there are second decisions.")
    if dated and (path := cusum.path(dated.agreed))[-1] >= cusum.limit:
        return Criterion(Check.DRIFT, NO_GO, _run_of_misses(dated, path, cusum))
    if newest_pending:
        return Criterion(
            Check.DRIFT,
            OPEN,
            f"A recent decline cannot be ruled out until {newest_pending:,} more of the segment's "
            "newest tickets are replayed.",
        )
    if dated is None:
        return Criterion(Check.DRIFT, GO, "Waived: its tickets have no dates.")
    return Criterion(Check.DRIFT, GO, "No sign of a decline in its latest tickets.")


def _run_of_misses(dated: InDateOrder, path: NDArray[np.float64], cusum: Cusum) -> str:
    """Says when the misses were that hold the statistic over its limit."""
    start = int(np.flatnonzero(path == 0)[-1])
    peak = start + int(path[start:].argmax())
    before, during, after = (int((~part).sum()) for part in np.split(dated.agreed, [start, peak]))
    days, later = dated.miss_days, len(dated.agreed) - peak
    first, last = (date(1970, 1, 1) + timedelta(int(days[i])) for i in (before, before + during - 1))
    figure = f"drift {path[-1]:.1f}, limit {cusum.limit:.0f}"
    if path[peak] - path[-1] < cusum.limit:  # it takes as much evidence to call them past as to raise the alarm
        seen = f"{during + after:,} of the {len(dated.agreed) - start:,} since {first:%-d %b %Y}"
        return f"Its latest tickets hold too many disagreements: {seen} ({figure})."
    return (
        f"{count(during, 'disagreement')} came close together from {first:%-d %b %Y} to {last:%-d %b %Y}, and "
        f"{after:,} in the {count(later, 'ticket')} after that ({figure}). If people decided under another policy "
        f"then, set the day on which it changed under [tickets], such as since = {last + timedelta(1)}."
    )


def since_alarm(found: Criterion | None) -> Criterion:
    """After the audit has revoked a slice, only newer tickets can prove it again. `found` is their consistency."""
    if found is None:
        return Criterion(Check.SINCE_ROLLBACK, OPEN, "The audit revoked it, and no ticket has come in since.")
    return Criterion(Check.SINCE_ROLLBACK, found.verdict, f"The audit revoked it. Since then: {found.detail}")


def side_effects(evidence: Evidence) -> Criterion:
    if not evidence.blocked:
        return Criterion(Check.SIDE_EFFECTS, GO, "The team attempted none.")
    blocked = f"A side effect was blocked on {count(evidence.blocked, 'ticket')}."
    return Criterion(Check.SIDE_EFFECTS, NO_GO, blocked, evidence.blocked_example)


def _to_rule_out(k: int, n: int, bar: float, level: float) -> str:
    more = evalue.more_needed(k, n, bar, level)
    return f" At this rate about {_rough(more)} more would rule it out." if more else ""


def _bar(bar: float) -> str:
    return f"{bar * 100:.6g}%"


def _points(difference: float) -> str:
    return f"{max(abs(difference) * 100, 0.1):.1f} points"


def gap(seen: float, bar: float) -> str:
    return f"{_points(seen - bar)} {'over' if seen > bar else 'under'} the {_bar(bar)} bar"


def _rough(number: float) -> str:
    """Two significant figures: a forecast is no more exact than that."""
    return f"{float(f'{number:.2g}'):,.0f}"

"""Outcomes that were removed or altered after they had been scored: their disclosure, and their criterion."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log

from secondchair.formatting import count
from secondchair.readiness.bars import Bar
from secondchair.readiness.criteria import GO, OPEN, Check, Criterion
from secondchair.readiness.evidence import Answers, Cause, Change

CAUSES = {
    Cause.EXCLUDE: "tickets.exclude",
    Cause.SINCE: "tickets.since",
    Cause.PRACTICE: "setting practice tickets aside",
    Cause.SETTINGS: "changes to aliases, parts or other settings",
    Cause.CORRECTED: "corrections in the export",
}
PICKED_BY_HAND = (Cause.EXCLUDE, Cause.CORRECTED)
"""These can single out misses. `since` cannot: the test is valid wherever it stops, also going back in time."""


def disclosures(changes: Iterable[Change]) -> tuple[str, ...]:
    """A sentence for each cause."""
    found: Counter[tuple[Cause, bool, bool | None]] = Counter()
    for change in changes:
        found[change.cause, change.agreed, change.agrees] += change.tickets
    sentences = []
    for cause, name in CAUSES.items():
        hits, misses, effects = found[cause, True, None], found[cause, False, None], []
        if hits or misses:
            effects.append(f"removed {count(hits, 'agreement')} and {count(misses, 'disagreement')}")
        if won := found[cause, False, True]:
            effects.append(f"turned {count(won, 'disagreement')} into agreement")
        if lost := found[cause, True, False]:
            effects.append(f"turned {count(lost, 'agreement')} into disagreement")
        if effects:
            sentences.append(f"After the team was scored, {name} {', and '.join(effects)}.")
    return tuple(sentences)


def needs_recount(changes: Iterable[Change]) -> bool:
    return any(change.cause in PICKED_BY_HAND and not change.agreed for change in changes)


def recount(
    answers: Answers, changes: Sequence[Change], bar: Bar, level: float, log_ways: float, *, fresh_is_go: bool
) -> Criterion:
    """A proof must not rest on misses that were excluded or corrected once they were known.

    An exclusion may stand if the proof has enough to spare for every other that could have been chosen.
    """
    if bar.is_cleared(bar.scores(_undone(answers, changes, PICKED_BY_HAND)), level):
        return Criterion(Check.RECOUNT, GO, "The proof also holds on the outcomes as they were first scored.")
    if bar.log_e(bar.scores(_undone(answers, changes, [Cause.CORRECTED]))) >= log_ways - log(level):
        return Criterion(Check.RECOUNT, GO, "The proof allows for the exclusions having been chosen afterwards.")
    if fresh_is_go:
        return Criterion(Check.RECOUNT, GO, "The proof also holds on fresh tickets alone.")
    misses = sum(change.tickets for change in changes if change.cause in PICKED_BY_HAND and not change.agreed)
    return Criterion(
        Check.RECOUNT,
        OPEN,
        f"The proof holds only without {count(misses, 'disagreement')} that were excluded or corrected after they "
        "had been scored. It needs fresh tickets that are GO by themselves.",
    )


def _undone(answers: Answers, changes: Iterable[Change], causes: Collection[Cause]) -> Answers:
    undone = answers.copy()
    for change in changes:
        if change.cause in causes:
            undone[change.agreed, change.second] += change.tickets
            if change.agrees is not None:
                undone[change.agrees, change.second] -= change.tickets
    return +undone

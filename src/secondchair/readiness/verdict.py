"""Judges every slice, and the whole queue."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from secondchair.formatting import count, percent
from secondchair.readiness import criteria
from secondchair.readiness.bars import bar_of
from secondchair.readiness.criteria import GO, NO_GO, OPEN, Check, Criterion, Verdict
from secondchair.readiness.evidence import Counts, Evidence, Tally, answers_of, by_segment
from secondchair.readiness.parts import total_by_part
from secondchair.readiness.recount import disclosures
from secondchair.readiness.result import Judgement, Segment, Slice
from secondchair.readiness.slices import Rules, SegmentJudge
from secondchair.records import Outcome


def judge(evidence: Evidence, rules: Rules, fresh: Judgement | None = None) -> Judgement:
    """`fresh` is the judgement of the fresh tickets alone."""
    segments, counts = by_segment(evidence.tallies), Counts.of(evidence.tallies)
    slices = [
        s for tallies in segments.values() for s in SegmentJudge(tallies, counts, evidence, rules, fresh).slices()
    ]
    rungs = {(s.segment, s.decision): s.scope.rung for s in slices if s.scope.rung}
    in_scope = tuple(t for t in evidence.tallies if t.rung >= rungs.get((t.segment, t.proposed or ""), 0))
    # For the queue as a whole, a proposal outside its scope is an UNKNOWN.
    within = Counts.of(in_scope)
    queue = replace(within, unknown=within.unknown + counts.tickets - within.tickets)
    slices.sort(key=lambda s: ([GO, NO_GO, OPEN].index(s.verdict), -s.counts.answered, s.segment, s.decision))
    return Judgement(
        counts=counts,
        level=rules.level,
        criteria=_queue_criteria(slices, queue, replace(evidence, tallies=in_scope), rules),
        in_scope=in_scope,
        promise=_promise(rules),
        answers=answers_of(evidence.tallies),
        parts=total_by_part([result for results in evidence.parts.values() for _, result in results]),
        disclosures=disclosures(change for changes in evidence.changes.values() for change in changes),
        slices=tuple(slices),
        segments=tuple(filter(None, (_segment(name, tallies, slices) for name, tallies in segments.items()))),
        tallies=evidence.tallies,
        unknown_reasons=_unknown_reasons(evidence.tallies),
        commonest=_commonest(evidence.tallies, counts),
    )


def _promise(rules: Rules) -> str | None:
    """What a GO stands for, in a project whose headline is its coverage."""
    if not (rules.ladder or rules.policy.prove == "together"):
        return None
    bar = rules.policy.fixed_bar
    return f"agreeing with people on at least {bar * 100:.6g}%" if bar else "about as well as a second person"


def _queue_criteria(slices: Sequence[Slice], counts: Counts, evidence: Evidence, rules: Rules) -> tuple[Criterion, ...]:
    policy, level, n = rules.policy, rules.level, counts.tickets
    return (
        _every_slice([s for s in slices if s.automate], counts),
        _pooled_consistency(
            counts, bar_of(policy).consistency(answers_of(evidence.tallies), n, level) if counts.answered else None
        ),
        criteria.ceiling(
            Check.UNKNOWN_RATE,
            f"were left to people as UNKNOWN{' or outside their scope' * bool(rules.ladder)}",
            counts.unknown,
            n,
            policy.max_unknown,
            level,
        ),
        criteria.ceiling(Check.ERROR_RATE, "ended in an error", counts.error, n, policy.max_errors, level),
        criteria.side_effects(evidence),
    )


def _every_slice(slices: Sequence[Slice], counts: Counts) -> Criterion:
    if not slices:
        missing = "The team has proposed no decision that may be automated."
        return Criterion(Check.EVERY_SLICE, OPEN, missing if counts.tickets else "No ticket has been replayed yet.")
    found = Counter(s.verdict for s in slices)
    parts = [f"{found[GO]:,} of {count(len(slices), 'slice')} that may be automated {_is(found[GO])} ready"]
    if found[NO_GO]:
        parts.append(f"{found[NO_GO]:,} {_is(found[NO_GO])} ruled out")
    if found[OPEN]:
        parts.append(f"{found[OPEN]:,} need{'s' * (found[OPEN] == 1)} more data")
    return Criterion(Check.EVERY_SLICE, Verdict.of_all(found), "; ".join(parts) + ".")


def _pooled_consistency(counts: Counts, found: Criterion | None) -> Criterion:
    """It can only rule the queue out: the proof of consistency lies with the slices."""
    if found is None:
        return Criterion(Check.OVERALL_CONSISTENCY, OPEN, "No ticket has been answered yet.")
    seen = f"Agrees with people on {percent(counts.consistency)} of {count(counts.answered, 'answered ticket')}"
    if found.verdict is NO_GO:
        return replace(found, check=Check.OVERALL_CONSISTENCY)
    return Criterion(Check.OVERALL_CONSISTENCY, GO, f"{seen}, which does not rule the queue out.")


def _segment(name: str, tallies: Sequence[Tally], slices: Sequence[Slice]) -> Segment | None:
    if not (counts := Counts.of(tallies)).tickets:
        return None
    ready = sum(s.answered for s in slices if s.segment == name and s.verdict is GO)
    rates = {reason: tickets / counts.tickets for reason, tickets in _unknown_reasons(tallies).items()}
    return Segment(name=name, counts=counts, unknown_rates=rates, coverage=ready / counts.tickets)


def _unknown_reasons(tallies: Sequence[Tally]) -> dict[str, int]:
    reasons: Counter[str] = Counter()
    for tally in tallies:
        if tally.outcome is Outcome.UNKNOWN and tally.reason:
            reasons[tally.reason] += tally.tickets
    return dict(sorted(reasons.items(), key=lambda item: (-item[1], item[0])))


def _commonest(tallies: Sequence[Tally], counts: Counts) -> tuple[str, float] | None:
    human: Counter[str] = Counter()
    for tally in tallies:
        if tally.outcome is not Outcome.PENDING:
            human[tally.human] += tally.tickets
    if not human:
        return None
    decision = min(human, key=lambda name: (-human[name], name))
    return decision, human[decision] / counts.tickets


def _is(number: int) -> str:
    return "is" if number == 1 else "are"

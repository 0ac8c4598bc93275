"""Judges every slice, and the whole queue."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from secondchair.config.policy import Policy
from secondchair.formatting import count, percent
from secondchair.names import SliceKey, slice_key
from secondchair.readiness import criteria, evalue
from secondchair.readiness.bars import bar_of
from secondchair.readiness.criteria import GO, NO_GO, OPEN, Check, Criterion, Verdict
from secondchair.readiness.evidence import Attempt, ByDay, Counts, Evidence, Tally, answers_of, by_segment
from secondchair.readiness.parts import total_by_part
from secondchair.readiness.recount import disclosures, needs_recount, recount
from secondchair.readiness.result import Judgement, Segment, Slice
from secondchair.readiness.spread import spread
from secondchair.records import Outcome


@dataclass(frozen=True, kw_only=True)
class Rules:
    policy: Policy
    attempt: Attempt
    automatable: frozenset[str]

    @property
    def level(self) -> float:
        return evalue.level(self.attempt.slices, self.attempt.number)


def judge(evidence: Evidence, rules: Rules, fresh: Judgement | None = None) -> Judgement:
    """`fresh` is the judgement of the fresh tickets alone."""
    fresh_go = {part.key for part in fresh.ready} if fresh else set()
    segments, counts = by_segment(evidence.tallies), Counts.of(evidence.tallies)
    slices = [
        _judge_slice(decision, tallies, counts, evidence, rules, fresh_go)
        for tallies in segments.values()
        for decision in {tally.proposed for tally in tallies if tally.proposed is not None}
    ]
    slices.sort(key=lambda s: ([GO, NO_GO, OPEN].index(s.verdict), -s.counts.answered, s.segment, s.decision))
    return Judgement(
        counts=counts,
        level=rules.level,
        criteria=_queue_criteria(slices, counts, evidence, rules),
        answers=answers_of(evidence.tallies),
        parts=total_by_part([result for part in slices for result in part.parts]),
        disclosures=disclosures(change for changes in evidence.changes.values() for change in changes),
        slices=tuple(slices),
        segments=tuple(filter(None, (_segment(name, tallies, slices) for name, tallies in segments.items()))),
        tallies=evidence.tallies,
        unknown_reasons=_unknown_reasons(evidence.tallies),
        commonest=_commonest(evidence.tallies, counts),
    )


def _judge_slice(
    decision: str, segment: list[Tally], queue: Counts, evidence: Evidence, rules: Rules, fresh_go: set[SliceKey]
) -> Slice:
    name, policy, level = segment[0].segment, rules.policy, rules.level
    own = [tally for tally in segment if tally.proposed == decision]
    counts, around = Counts.of(own), Counts.of(segment)
    bar, answers, key = bar_of(policy), answers_of(own), (name, decision)
    changes, parts = evidence.changes.get(key, ()), total_by_part(evidence.parts.get(key, ()))
    checks = [bar.consistency(answers, queue.tickets, level)]
    if checks[0].verdict is GO:  # these two ask whether that proof can be trusted
        checks.append(spread(evidence.by_day.get(key, ByDay()), counts.answered, bar, policy.min_days, level))
        if needs_recount(changes):
            is_go = slice_key(*key) in fresh_go
            checks.append(recount(answers, changes, bar, level, evidence.log_exclusion_ways, fresh_is_go=is_go))
    elif parts:
        checks[0] = replace(checks[0], finding=" ".join([checks[0].finding, *(f"The {part}" for part in parts)]))
    checks += [
        criteria.ceiling(
            Check.ERROR_RATE,
            "in its segment ended in an error",
            around.error,
            around.tickets,
            policy.max_errors,
            level,
        ),
        criteria.catch_rate(decision, segment, policy.min_catch, level),
        criteria.span(own, policy.min_days),
        criteria.overturns(own, policy),
        criteria.drift(evidence.by_date.get(key), evidence.newest_pending.get(name, 0), bar.cusum(answers)),
        criteria.side_effects(evidence),
    ]
    if (after := evidence.since_alarm.get(key)) is not None:
        checks.append(criteria.since_alarm(bar.consistency(after, after.total(), level) if after else None))
    automate = decision in rules.automatable
    if not automate:
        checks = [Criterion(Check.ALLOWED, NO_GO, "This decision always stays with people (automate = false).")]
    return Slice(
        segment=name,
        decision=decision,
        automate=automate,
        counts=counts,
        segment_counts=around,
        answers=answers,
        parts=parts,
        disclosures=disclosures(changes) if changes else (),
        reviewed=sum(tally.reviewed for tally in own if tally.outcome is Outcome.DISAGREE),
        newest=max((tally.last for tally in own if tally.last), default=None),
        level=level,
        criteria=tuple(checks),
    )


def _queue_criteria(slices: Sequence[Slice], counts: Counts, evidence: Evidence, rules: Rules) -> tuple[Criterion, ...]:
    policy, level, n = rules.policy, rules.level, counts.tickets
    return (
        _every_slice([s for s in slices if s.automate], counts),
        _pooled_consistency(
            counts, bar_of(policy).consistency(answers_of(evidence.tallies), n, level) if counts.answered else None
        ),
        criteria.ceiling(
            Check.UNKNOWN_RATE, "were left to people as UNKNOWN", counts.unknown, n, policy.max_unknown, level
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

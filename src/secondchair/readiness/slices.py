"""Judges a segment's slices: each alone or several together, at the widest rung that is GO."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import starmap

from secondchair.config.policy import Policy
from secondchair.readiness import criteria, evalue
from secondchair.readiness.bars import bar_of
from secondchair.readiness.criteria import GO, NO_GO, OPEN, Check, Criterion
from secondchair.readiness.evidence import Answers, Attempt, Counts, Evidence, SliceEvidence, Tally, answers_of
from secondchair.readiness.ladder import RUNGS
from secondchair.readiness.parts import total_by_part
from secondchair.readiness.recount import disclosures, needs_recount, recount
from secondchair.readiness.result import Judgement, Slice, SliceScope
from secondchair.readiness.spread import spread
from secondchair.records.outcome import Outcome

type Cutoffs = Callable[[str, str], tuple[float, ...]]


@dataclass(frozen=True, kw_only=True)
class Rules:
    policy: Policy
    attempt: Attempt
    automatable: frozenset[str]
    pooled: frozenset[str] = frozenset()
    """The decisions that are proved together."""
    ladder: Cutoffs | None = None
    """For a project with practice tickets: each slice's cut-offs. It has none until the screen is learned."""
    only_narrowest: bool = False
    """For the audit, which judges exactly the rung that was signed."""
    lists_open_rungs: bool = False
    """For stopping early, which must know every rung that could still be proved."""

    @property
    def level(self) -> float:
        """For one slice at one rung."""
        return evalue.level(self.attempt.slices, self.attempt.number) / (RUNGS if self.ladder else 1)

    def rungs(self, segment: str, decision: str) -> list[tuple[int, float]]:
        """Each different cut-off with its number, widest first."""
        cutoffs = (0.0, *(self.ladder(segment, decision) if self.ladder else ()))
        found = [(cutoffs.index(cutoff), cutoff) for cutoff in dict.fromkeys(cutoffs) if cutoff < math.inf]
        return found[-1:] if self.only_narrowest else found


class SegmentJudge:
    def __init__(
        self, tallies: Sequence[Tally], queue: Counts, evidence: Evidence, rules: Rules, fresh: Judgement | None
    ) -> None:
        self._name, self._counts, self._queue, self._evidence = tallies[0].segment, Counts.of(tallies), queue, evidence
        self._rules, self._bar, self._fresh = rules, bar_of(rules.policy), fresh
        proposed = defaultdict(list)
        self._chosen: Counter[tuple[str, bool]] = Counter()
        """By people's decision, and whether the ticket is pending."""
        for tally in tallies:
            self._chosen[tally.human, tally.outcome is Outcome.PENDING] += tally.tickets
            if tally.proposed is not None:
                proposed[tally.proposed].append(tally)
        self._whole = {name: SliceEvidence.of(evidence, (self._name, name), own) for name, own in proposed.items()}
        what, most = "in its segment ended in an error", rules.policy.max_errors
        self._errors = criteria.ceiling(
            Check.ERROR_RATE, what, self._counts.error, self._counts.tickets, most, rules.level
        )

    def slices(self) -> list[Slice]:
        pooled = [name for name in self._whole if name in self._rules.pooled]
        alone = [self._alone(name) for name in self._whole if name not in self._rules.pooled]
        return list(filter(None, alone)) + (self._together(pooled) if pooled else [])

    def _alone(self, decision: str) -> Slice | None:
        """At the widest rung that is GO. Failing that, at the one nearest to it; it is NO_GO only if all are."""
        whole, bar, rules, tried = self._whole[decision], self._bar, self._rules, list[tuple[int, float]]()
        within = cache(whole.within)

        @cache
        def judged(rung: int, cutoff: float) -> Slice:
            scope, own = SliceScope(rung=rung, cutoff=cutoff, proposed=whole.counts.answered), within(rung)
            return self._slice(decision, own, own, scope, self._proof(own, rules.level, [decision], cutoff))

        def with_others(part: Slice) -> Slice:
            return replace(part, open_rungs=_open(starmap(judged, tried))) if rules.lists_open_rungs else part

        for rung, cutoff in rules.rungs(self._name, decision) if decision in rules.automatable else [(0, 0.0)]:
            if within(rung).tallies:
                if bar.is_cleared(bar.scores(within(rung).answers), rules.level) and judged(rung, cutoff).verdict is GO:
                    return with_others(judged(rung, cutoff))
                tried.append((rung, cutoff))
        # Judging a rung in full is most of the work, so it is left until that rung could be the answer.
        hopeful = [one for one in tried if not bar.is_ruled_out(bar.scores(within(one[0]).answers))]
        hopeful.sort(key=lambda one: -self._promise(within(one[0]).answers))
        best = next((one for one in hopeful if _open([judged(*one)])), tried[0] if tried else None)
        return best and with_others(judged(*best))

    def _promise(self, answers: Answers) -> float:
        return self._bar.log_e(self._bar.scores(answers))

    def _together(self, decisions: list[str]) -> list[Slice]:
        """One rung serves the whole pool: the one that covers most, or else the one nearest to a GO."""
        rungs, covered = [], list[int]()
        for number, cutoff in self._rules.rungs(self._name, decisions[0]):
            within = {name: self._whole[name].within(number) for name in decisions}
            if any(covered) and max(covered) >= sum(own.counts.answered for own in within.values()):
                break  # no narrower one can cover more
            rungs.append(self._pool(within, number, cutoff))
            covered.append(sum(part.answered for part in rungs[-1].values() if part.verdict is GO))
        promise = [
            max((self._promise(part.tested) for part in _open(rung.values())), default=-math.inf) for rung in rungs
        ]
        ranks: Sequence[float] = covered if any(covered) else promise
        best = ranks.index(max(ranks))
        others = rungs[:best] if any(covered) else rungs
        return [
            replace(part, open_rungs=_open([rung[name] for rung in (*others, rungs[best]) if name in rung]))
            for name, part in rungs[best].items()
        ]

    def _pool(self, within: Mapping[str, SliceEvidence], rung: int, cutoff: float) -> dict[str, Slice]:
        """In this order: drop those proved below the bar, prove the rest, and only then ask each for its own record."""
        scores = {name: self._bar.scores(own.answers) for name, own in within.items()}
        members = [name for name, own in within.items() if own.tallies and not self._bar.is_ruled_out(scores[name])]
        pool = SliceEvidence.pooled([within[name] for name in members]) if members else None
        # The pool has the levels of all the slices that it stands for.
        level = self._rules.level * len(self._rules.pooled)
        proof = self._proof(pool, level, members, cutoff) if pool else []
        found = {}
        for name, own in within.items():
            scope = SliceScope(rung=rung, cutoff=cutoff, proposed=self._whole[name].counts.answered, pool=len(members))
            if pool and name in members:
                record = criteria.own_record(own.counts, is_at_bar=self._bar.is_observed(scores[name]))
                found[name] = self._slice(name, own, pool, scope, [*proof, record], level)
            elif own.tallies:
                found[name] = self._slice(
                    name, own, own, replace(scope, pool=0), self._proof(own, level, [], cutoff)[:1]
                )
            else:
                outside = Criterion(Check.OWN_RECORD, OPEN, "None of its proposals is within the scope.")
                found[name] = self._slice(name, own, own, replace(scope, pool=0), [outside])
        return found

    def _is_fresh_go(self, decisions: Sequence[str], cutoff: float) -> bool:
        ready = self._fresh.ready if self._fresh else []
        return any(s.segment == self._name and s.decision in decisions and s.scope.cutoff <= cutoff for s in ready)

    def _proof(self, tested: SliceEvidence, level: float, decisions: Sequence[str], cutoff: float) -> list[Criterion]:
        """The criteria that a pool meets as one."""
        bar, policy = self._bar, self._rules.policy
        checks = [bar.consistency(tested.answers, self._queue.tickets, level)]
        if checks[0].verdict is GO:  # these two ask whether that proof can be trusted
            checks.append(spread(tested.by_day, tested.counts.answered, bar, policy.min_days, level))
            if needs_recount(tested.changes):
                ways, is_fresh_go = self._evidence.log_exclusion_ways, self._is_fresh_go(decisions, cutoff)
                checks.append(recount(tested.answers, tested.changes, bar, level, ways, fresh_is_go=is_fresh_go))
        newest = self._evidence.newest_pending.get(self._name, 0)
        return [
            *checks,
            criteria.span(tested.tallies, policy.min_days),
            criteria.drift(tested.dated, newest, bar.cusum(tested.answers)),
        ]

    def _slice(
        self,
        decision: str,
        own: SliceEvidence,
        tested: SliceEvidence,
        scope: SliceScope,
        proof: list[Criterion],
        level: float | None = None,
    ) -> Slice:
        policy, level = self._rules.policy, level or self._rules.level
        parts = total_by_part([result for _, result in own.parts])
        explained = [f"The {part}" for part in parts] if proof[0].verdict is not GO else []
        checks = [
            replace(proof[0], finding=" ".join([scope.lead_in(own.counts.answered) + proof[0].finding, *explained])),
            *proof[1:],
        ]
        checks += [
            self._errors,
            self._catch_rate(decision, own),
            criteria.overturns(own.tallies, policy),
            criteria.side_effects(self._evidence),
        ]
        if own.since_alarm is not None:
            after = answers_of(tested.since_alarm or ())
            checks.append(criteria.since_alarm(self._bar.consistency(after, after.total(), level) if after else None))
        if not (automate := decision in self._rules.automatable):
            checks = [Criterion(Check.ALLOWED, NO_GO, "This decision always stays with people (automate = false).")]
        return Slice(
            segment=self._name,
            decision=decision,
            automate=automate,
            counts=own.counts,
            segment_counts=self._counts,
            answers=own.answers,
            tested=tested.answers,
            scope=scope,
            parts=parts,
            disclosures=disclosures(own.changes) if own.changes else (),
            reviewed=sum(tally.reviewed for tally in own.tallies if tally.outcome is Outcome.DISAGREE),
            newest=max((tally.last for tally in own.tallies if tally.last), default=None),
            level=level,
            criteria=tuple(checks),
        )

    def _catch_rate(self, decision: str, own: SliceEvidence) -> Criterion:
        """A proposal outside the scope goes to a person, so it counts as caught."""
        replayed = self._counts.tickets - self._chosen[decision, False]
        otherwise = Counts(unknown=replayed, pending=self._counts.pending - self._chosen[decision, True])
        missed = sum(tally.tickets for tally in own.tallies if tally.human != decision)
        return criteria.catch_rate(otherwise, missed, self._rules.policy.min_catch, self._rules.level)


def _open(parts: Iterable[Slice]) -> tuple[Slice, ...]:
    return tuple(part for part in parts if part.verdict is OPEN and part.answered)

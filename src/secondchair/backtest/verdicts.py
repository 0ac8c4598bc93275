"""Judges a version's stored outcomes under any policy. It writes nothing to the warehouse."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from importlib import import_module

from secondchair.backtest.pooling import pooled_decisions
from secondchair.config.decisions import Decisions
from secondchair.config.policy import CriticalPair, Policy
from secondchair.config.schema import Config
from secondchair.readiness.evidence import Counts
from secondchair.readiness.ladder import Ladder
from secondchair.readiness.recount import needs_recount
from secondchair.readiness.result import Readiness, Stability
from secondchair.readiness.robustness import Robustness
from secondchair.readiness.slices import Cutoffs, Rules
from secondchair.readiness.verdict import judge
from secondchair.versions.version import Version
from secondchair.warehouse import attempts, imports, screens, trials
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.evidence import Scored, commonest_error, stability


def score_version(
    db: Connection,
    config: Config,
    version: Version,
    policy: Policy,
    signed: Cutoffs | None = None,
    *,
    lists_open_rungs: bool = False,
) -> Readiness:
    """The version must last have been scored under this policy's cut-off.

    With `signed`, each slice is judged at just that cut-off.
    """
    return next(_score(db, config, version, [policy], signed, lists_open_rungs))


def score_at_bars(
    db: Connection, config: Config, version: Version, policy: Policy, bars: Sequence[float]
) -> dict[float, Readiness]:
    """The very verdict that the policy would give with each of these bars."""
    policies = [policy.model_copy(update={"min_consistency": bar}) for bar in bars]
    return dict(zip(bars, _score(db, config, version, policies), strict=True))


def _score(
    db: Connection,
    config: Config,
    version: Version,
    policies: Sequence[Policy],
    signed: Cutoffs | None = None,
    lists_open_rungs: bool = False,
) -> Iterator[Readiness]:
    """The policies differ only in their bar."""
    decisions = imports.decisions(db, config)
    policies = [_with_listed_decisions(policy, decisions) for policy in policies]
    pooled = pooled_decisions(db, config, version.id, policies[0], decisions)
    ladders = [signed] if signed else _ladders(db, version, policies, pooled)
    keys = [(segment, decision) for segment in imports.segments(db) for decision in decisions.automatable]
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(import_module, "scipy.special")  # which takes as long as summing half a million outcomes
        scored = Scored(db, version, [{key: ladder(*key) for key in keys} if ladder else {} for ladder in ladders])
        scored.evidence(0)
    robustness, steadiness = standing(db, version.id, policies[0])
    for number, (policy, ladder) in enumerate(zip(policies, ladders, strict=True)):
        evidence = scored.evidence(number)
        counts, segments = Counts.of(evidence.tallies), {tally.segment for tally in evidence.tallies}
        attempt = attempts.find(db, version.id, policy, len(segments) * len(decisions.automatable) + 1)
        rules = Rules(
            policy=policy,
            attempt=attempt,
            automatable=decisions.automatable,
            pooled=pooled,
            ladder=ladder,
            only_narrowest=bool(signed),
            lists_open_rungs=lists_open_rungs,
        )
        needs_fresh = attempt.number > 1 or any(map(needs_recount, evidence.changes.values()))
        fresh = judge(scored.evidence(number, attempt.last_import), rules) if needs_fresh and counts.tickets else None
        judged = judge(evidence, rules, fresh)
        scopes = {(s.segment, s.decision): s.scope.cutoff for s in judged.ready}
        yield Readiness(
            **{field.name: getattr(judged, field.name) for field in fields(judged)},
            team=version.team,
            version=version.id,
            attempt=attempt.number,
            policy=policy,
            levelled_slices=attempt.slices,
            commonest_error=f"The commonest error: {commonest_error(db, version)}" if counts.error else None,
            notes=(),
            robustness=robustness.within(scopes) if scopes else robustness,
            stability=steadiness,
            fresh=fresh,
            days=scored.days(),
        )


def standing(db: Connection, version: str, policy: Policy) -> tuple[Robustness, Stability]:
    return Robustness(trials.results(db, version), policy), Stability(*stability(db, version))


def _ladders(
    db: Connection, version: Version, policies: Sequence[Policy], pooled: frozenset[str]
) -> Sequence[Cutoffs | None]:
    if not (name := screens.planned(db, version.id)):
        return [None] * len(policies)
    practice = screens.practice_scores(db, name) or []
    return [Ladder(practice, policy.fixed_bar, pooled) for policy in policies]


def _with_listed_decisions(policy: Policy, decisions: Decisions) -> Policy:
    """A misspelt critical pair would never match, and so let a slice through."""
    pairs = tuple(
        CriticalPair(**{side: decisions.require(name, "policy.critical") for side, name in pair})
        for pair in (policy.critical if decisions else ())
    )
    return policy.model_copy(update={"critical": pairs})

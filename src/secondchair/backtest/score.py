"""From stored replays to readiness. No model is called."""

from collections.abc import Iterator
from dataclasses import replace

from secondchair.agents.adapters.registry import adapter_for
from secondchair.backtest.current_team import current_team, what_changed
from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.config.policy import CriticalPair, Policy
from secondchair.config.tools import ReadTool
from secondchair.formatting import count
from secondchair.hashing import digest
from secondchair.readiness.evidence import Counts
from secondchair.readiness.result import Readiness, Stability
from secondchair.readiness.robustness import Robustness
from secondchair.readiness.verdict import Rules, judge
from secondchair.versions.spec import TeamSpec
from secondchair.versions.version import Version
from secondchair.warehouse import attempts, imports, trials, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.evidence import Scored, commonest_error, stability


def present_version(db: Connection, config: Config, team: str | None) -> Version:
    """With the views set to the config's confidence cut-off."""
    version = current_team(db, config, team).version
    versions.set_cutoff(db, version, config.policy.min_confidence)
    return version


def score(db: Connection, config: Config, team: str | None) -> Readiness:
    """Of the team as it now is."""
    spec, version = current_team(db, config, team)
    readiness = score_version(db, config, version, config.policy)
    return replace(readiness, notes=(*_notes(db, config, version), *_caveats(spec)))


def score_version(db: Connection, config: Config, version: Version, policy: Policy) -> Readiness:
    decisions = imports.decisions(db, config)
    policy = _with_listed_decisions(policy, decisions)
    versions.set_cutoff(db, version, policy.min_confidence)
    scored = Scored(db, version)
    evidence = scored.evidence()
    counts = Counts.of(evidence.tallies)
    slices = len({tally.segment for tally in evidence.tallies}) * len(decisions.automatable) + 1
    attempt = attempts.attempt(db, version, policy.min_confidence, slices, spend=counts.answered > 0)
    rules = Rules(policy=policy, attempt=attempt, automatable=decisions.automatable)
    robustness, steadiness = standing(db, version.id, policy)
    return Readiness(
        **vars(judge(evidence, rules)),
        team=version.team,
        version=version.id,
        attempt=attempt.number,
        policy=policy,
        levelled_slices=attempt.slices,
        commonest_error=f"The commonest error: {commonest_error(db, version)}" if counts.error else None,
        notes=(),
        robustness=robustness,
        stability=steadiness,
        fresh=judge(scored.evidence(only_fresh=True), rules) if attempt.number > 1 and counts.tickets else None,
    )


def standing(db: Connection, version: str, policy: Policy) -> tuple[Robustness, Stability]:
    return Robustness(trials.results(db, version), policy.min_robustness), Stability(*stability(db, version))


def _with_listed_decisions(policy: Policy, decisions: Decisions) -> Policy:
    """A misspelt critical pair would never match, and so let a slice through."""
    pairs = tuple(
        CriticalPair(**{side: decisions.require(name, "policy.critical") for side, name in pair})
        for pair in (policy.critical if decisions else ())
    )
    return policy.model_copy(update={"critical": pairs})


def _notes(db: Connection, config: Config, version: Version) -> Iterator[str]:
    if changed := what_changed(db, version):
        yield changed
    if last := imports.latest(db):
        if rejected := len(last.report["rejected"]):
            yield f"The last import rejected {count(rejected, 'row')}, left out of every figure. An import lists them."
        if set_aside := last.report["set_aside"]:
            yield f"{count(set_aside, 'ticket')} from earlier exports no longer fit the config, and are left out."
        if last.mapping != digest(config.mapping):
            yield "The column or decision settings have changed. They apply from the next import or backtest."


def _caveats(spec: TeamSpec) -> Iterator[str]:
    """What the team could know or do that a replay cannot vouch for."""
    if live := [name for name, tool in spec.tools.items() if isinstance(tool, ReadTool)]:
        yield f"These read tools saw today's data, not what was known when a ticket arrived: {', '.join(live)}."
    yield from adapter_for(spec.settings).caveats
    if spec.tickets.accept_leaks:
        yield f"The team sees columns that may give the decision away: {', '.join(spec.tickets.accept_leaks)}."

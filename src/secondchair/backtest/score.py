"""From stored replays to readiness. No model is called."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module

from secondchair.agents.adapters.registry import adapter_for
from secondchair.backtest.current_team import current_team, what_changed
from secondchair.config.decisions import Decisions
from secondchair.config.policy import CriticalPair, Policy
from secondchair.config.schema import Config
from secondchair.config.tools import ReadTool
from secondchair.formatting import count, shorten
from secondchair.hashing import digest
from secondchair.readiness.evidence import Attempt, Counts
from secondchair.readiness.recount import needs_recount
from secondchair.readiness.result import Readiness, Stability
from secondchair.readiness.robustness import Robustness
from secondchair.readiness.verdict import Rules, judge
from secondchair.versions.spec import TeamSpec
from secondchair.versions.version import Version
from secondchair.warehouse import attempts, counting, differences, imports, trials, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.evidence import Scored, commonest_error, stability

UNLISTED_NAMED = 5


def start_attempt(db: Connection, config: Config, team: str | None) -> Readiness:
    """Scores the team under the config as it now is. If that is a new try at a GO, it uses an attempt up.

    Only `backtest`, `readiness`, `gate` and `approve` call this. Every other reader calls `last_readiness`.
    """
    spec, version = current_team(db, config, team)
    adopt_settings(db, config, version)
    readiness, attempt = _score(db, config, version, config.policy)
    if readiness.answered:
        attempts.enter(db, version.id, config.policy, attempt)
    return _with_notes(db, config, spec, version, readiness)


def adopt_settings(db: Connection, config: Config, version: Version) -> None:
    counting.apply(db, config.counting)
    versions.score_under(db, version.id, config.policy)


def last_readiness(db: Connection, config: Config, team: str | None) -> Readiness:
    """As of the team's last attempt. It writes nothing."""
    spec, version = current_team(db, config, team)
    readiness = score_version(db, config, version, versions.as_last_scored(db, version.id, config.policy))
    return replace(_with_notes(db, config, spec, version, readiness), stale=staleness(db, config, version))


def staleness(db: Connection, config: Config, version: Version) -> str | None:
    """Says so if the config has settings that the stored outcomes do not follow yet."""
    scored, stored, wanted = (
        versions.as_last_scored(db, version.id, config.policy),
        differences.stored_rules(db).counting,
        config.counting,
    )
    changed = [
        key for key in ("min_confidence", "min_consistency") if getattr(scored, key) != getattr(config.policy, key)
    ]
    changed += [key for key in ("parts", "same_as", "since") if getattr(stored, key) != getattr(wanted, key)]
    if not (changed and version.stored):
        return None
    command = config.command("readiness", team=version.team)
    return f"The config has changed since this was scored ({', '.join(changed)}). Run {command} to score it anew."


def score_version(db: Connection, config: Config, version: Version, policy: Policy) -> Readiness:
    """It writes nothing. The version must last have been scored under this policy's cut-off."""
    return _score(db, config, version, policy)[0]


def _score(db: Connection, config: Config, version: Version, policy: Policy) -> tuple[Readiness, Attempt]:
    decisions = imports.decisions(db, config)
    policy = _with_listed_decisions(policy, decisions)
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(import_module, "scipy.special")  # which takes as long as summing 300,000 outcomes
        scored = Scored(db, version)
        evidence = scored.evidence()
    counts = Counts.of(evidence.tallies)
    slices = len({tally.segment for tally in evidence.tallies}) * len(decisions.automatable) + 1
    attempt = attempts.find(db, version.id, policy, slices)
    rules = Rules(policy=policy, attempt=attempt, automatable=decisions.automatable)
    needs_fresh = attempt.number > 1 or any(map(needs_recount, evidence.changes.values()))
    fresh = judge(scored.evidence(attempt.last_import), rules) if needs_fresh and counts.tickets else None
    robustness, steadiness = standing(db, version.id, policy)
    readiness = Readiness(
        **vars(judge(evidence, rules, fresh)),
        team=version.team,
        version=version.id,
        attempt=attempt.number,
        policy=policy,
        levelled_slices=attempt.slices,
        commonest_error=f"The commonest error: {commonest_error(db, version)}" if counts.error else None,
        notes=(),
        robustness=robustness,
        stability=steadiness,
        fresh=fresh,
    )
    return readiness, attempt


def standing(db: Connection, version: str, policy: Policy) -> tuple[Robustness, Stability]:
    return Robustness(trials.results(db, version), policy), Stability(*stability(db, version))


def _with_listed_decisions(policy: Policy, decisions: Decisions) -> Policy:
    """A misspelt critical pair would never match, and so let a slice through."""
    pairs = tuple(
        CriticalPair(**{side: decisions.require(name, "policy.critical") for side, name in pair})
        for pair in (policy.critical if decisions else ())
    )
    return policy.model_copy(update={"critical": pairs})


def _with_notes(db: Connection, config: Config, spec: TeamSpec, version: Version, readiness: Readiness) -> Readiness:
    notes = (*_of_imports(db, config, version), *_of_decisions(spec.decisions, readiness), *_caveats(spec))
    return replace(readiness, notes=notes)


def _of_imports(db: Connection, config: Config, version: Version) -> Iterator[str]:
    if changed := what_changed(db, version):
        yield changed
    if last := imports.latest(db):
        if rejected := len(last.report["rejected"]):
            yield f"The last import rejected {count(rejected, 'row')}, left out of every figure. An import lists them."
        if set_aside := last.report["set_aside"]:
            yield f"{count(set_aside, 'ticket')} from earlier exports no longer fit the config, and are left out."
        if last.mapping != digest(config.mapping):
            yield "The column or decision settings have changed. They apply from the next import or backtest."


def _of_decisions(decisions: Decisions, readiness: Readiness) -> Iterator[str]:
    unlisted: Counter[str] = Counter()
    for tally in readiness.tallies:
        if tally.human and tally.human not in decisions.settings:
            unlisted[tally.human] += tally.tickets
    if unlisted:
        named = ", ".join(f'"{shorten(name, 40)}" ({n:,})' for name, n in unlisted.most_common(UNLISTED_NAMED))
        yield (
            f"On {count(unlisted.total(), 'ticket')} people chose a decision that is not listed, so the team cannot "
            f"agree: {named}. If that is another spelling of one, add it to its aliases under [decisions]."
        )
    for names in decisions.look_alikes:
        spelt = " and ".join(f'"{name}"' for name in names)
        yield f"{spelt} count as different decisions. If they are one, list one as an alias under [decisions]."


def _caveats(spec: TeamSpec) -> Iterator[str]:
    """What the team could know or do that a replay cannot vouch for."""
    if live := [name for name, tool in spec.tools.items() if isinstance(tool, ReadTool)]:
        yield f"These read tools saw today's data, not what was known when a ticket arrived: {', '.join(live)}."
    yield from (adapter := adapter_for(spec.settings)).caveats
    for name, part in spec.parts.items():
        if adapter.is_baseline or (part.tool and part.tool not in spec.actions):
            yield f"This team cannot give the part {name}, so it agrees only where people gave none either."
    if spec.tickets.accept_leaks:
        yield f"The team sees columns that may give the decision away: {', '.join(spec.tickets.accept_leaks)}."

"""From stored replays to readiness. No model is called."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache, partial
from importlib import import_module

from secondchair.backtest.current_team import current_team
from secondchair.backtest.notes import notes_on
from secondchair.backtest.pooling import pooled_decisions
from secondchair.backtest.scope import screen_name
from secondchair.config.decisions import Decisions
from secondchair.config.policy import CriticalPair, Policy
from secondchair.config.schema import Config
from secondchair.readiness.estimates import OTHER_BARS, covered
from secondchair.readiness.evidence import Counts
from secondchair.readiness.ladder import Ladder
from secondchair.readiness.recount import needs_recount
from secondchair.readiness.result import Estimates, Readiness, Stability
from secondchair.readiness.robustness import Robustness
from secondchair.readiness.slices import Cutoffs, Rules
from secondchair.readiness.verdict import judge
from secondchair.versions.spec import TeamSpec
from secondchair.versions.version import Version
from secondchair.warehouse import attempts, counting, differences, imports, screens, trials, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.evidence import Ladders, Scored, commonest_error, stability


def start_attempt(db: Connection, config: Config, team: str | None) -> Readiness:
    """Scores the team under the config as it now is. If that is a new try at a GO, it uses an attempt up.

    Only `backtest`, `readiness`, `gate` and `approve` call this. Every other reader calls `last_readiness`.
    """
    spec, version = current_team(db, config, team)
    adopt_settings(db, config, version)
    readiness, rules = _score(db, config, version, config.policy)
    if readiness.answered:
        attempts.enter(db, version.id, config.policy, rules.attempt)
    screens.keep_scopes(db, version.id, readiness.ready)
    return _explained(db, config, spec, version, readiness, rules)


def adopt_settings(db: Connection, config: Config, version: Version) -> None:
    counting.apply(db, config.counting)
    versions.score_under(db, version.id, config.policy)
    screens.plan(db, version.id, screen_name(db, config, version))


def last_readiness(db: Connection, config: Config, team: str | None) -> Readiness:
    """As of the team's last attempt. It writes nothing."""
    spec, version = current_team(db, config, team)
    scored = _score(db, config, version, versions.as_last_scored(db, version.id, config.policy))
    return replace(_explained(db, config, spec, version, *scored), stale=staleness(db, config, version))


def last_robustness(db: Connection, config: Config, version: Version) -> Robustness:
    """Only with a screen does it depend on the verdict."""
    if screens.planned(db, version.id):
        return score_version(db, config, version, versions.as_last_scored(db, version.id, config.policy)).robustness
    return Robustness(trials.results(db, version.id), config.policy)


def staleness(db: Connection, config: Config, version: Version) -> str | None:
    """Says so if the config has settings that the stored outcomes do not follow yet."""
    scored, stored = versions.as_last_scored(db, version.id, config.policy), differences.stored_rules(db).counting
    changed = [key for key, value in config.policy if getattr(scored, key) != value]
    changed += [key for key in ("parts", "same_as", "since") if getattr(stored, key) != getattr(config.counting, key)]
    if screens.planned(db, version.id) != screen_name(db, config, version) and attempts.any_of(db, version.id):
        changed.append("practice")
    if not (changed and version.stored):
        return None
    command = config.command("readiness", team=version.team)
    return f"The config has changed since this was scored ({', '.join(changed)}). Run {command} to score it anew."


def score_version(
    db: Connection, config: Config, version: Version, policy: Policy, signed: Cutoffs | None = None
) -> Readiness:
    """It writes nothing. The version must last have been scored under this policy's cut-off.

    With `signed`, each slice is judged at just that cut-off.
    """
    return _score(db, config, version, policy, signed)[0]


def score_under_each(db: Connection, config: Config, version: Version, policies: Iterable[Policy]) -> list[Readiness]:
    """The outcomes are summed again only for a policy that has another ladder."""
    summed = lru_cache(maxsize=1)(partial(Scored, db, version))
    return [_score(db, config, version, policy, summed=summed)[0] for policy in policies]


def _score(
    db: Connection,
    config: Config,
    version: Version,
    policy: Policy,
    signed: Cutoffs | None = None,
    summed: Callable[[Ladders], Scored] | None = None,
) -> tuple[Readiness, Rules]:
    decisions = imports.decisions(db, config)
    policy = _with_listed_decisions(policy, decisions)
    pooled = pooled_decisions(db, config, version.id, policy, decisions)
    ladder = signed or _ladder(db, version, policy, pooled)
    cutoffs = {(s, d): ladder(s, d) for s in imports.segments(db) for d in decisions.automatable} if ladder else {}
    with ThreadPoolExecutor(1) as meanwhile:
        meanwhile.submit(import_module, "scipy.special")  # which takes as long as summing 300,000 outcomes
        scored = (summed or partial(Scored, db, version))(frozendict(cutoffs))
        evidence = scored.evidence()
    counts = Counts.of(evidence.tallies)
    slices = len({tally.segment for tally in evidence.tallies}) * len(decisions.automatable) + 1
    attempt = attempts.find(db, version.id, policy, slices)
    rules = Rules(
        policy=policy,
        attempt=attempt,
        automatable=decisions.automatable,
        pooled=pooled,
        ladder=ladder,
        only_narrowest=bool(signed),
    )
    needs_fresh = attempt.number > 1 or any(map(needs_recount, evidence.changes.values()))
    fresh = judge(scored.evidence(attempt.last_import), rules) if needs_fresh and counts.tickets else None
    judged, (robustness, steadiness) = judge(evidence, rules, fresh), standing(db, version.id, policy)
    readiness = Readiness(
        **vars(judged),
        team=version.team,
        version=version.id,
        attempt=attempt.number,
        policy=policy,
        levelled_slices=attempt.slices,
        commonest_error=f"The commonest error: {commonest_error(db, version)}" if counts.error else None,
        notes=(),
        robustness=robustness.within({(s.segment, s.decision): s.scope.cutoff for s in judged.ready})
        if judged.ready
        else robustness,
        stability=steadiness,
        fresh=fresh,
        days=scored.days(),
    )
    return readiness, rules


def _ladder(db: Connection, version: Version, policy: Policy, pooled: frozenset[str]) -> Ladder | None:
    name = screens.planned(db, version.id)
    return Ladder(screens.practice_scores(db, name) or [], policy.fixed_bar, pooled) if name else None


def _estimates(db: Connection, version: Version, readiness: Readiness, rules: Rules) -> Estimates | None:
    name, bar = screens.planned(db, version.id), readiness.policy.fixed_bar
    if not (name and readiness.tickets and (own := screens.practice_scores(db, name))):
        return None
    answers, baseline = screens.scored_answers(db, version.id, of_baseline=False), None
    if bar and not version.uses_text_model and (learned := screens.practice_scores(db, name, of_baseline=True)):
        baseline = (
            covered(screens.scored_answers(db, version.id, of_baseline=True), learned, rules, bar) / readiness.tickets
        )
    at_bars = {}
    for other in (other for other in OTHER_BARS if other != bar):
        policy = readiness.policy.model_copy(update={"min_consistency": other})
        stricter = replace(rules, attempt=attempts.find(db, version.id, policy, rules.attempt.slices))
        at_bars[other] = covered(answers, own, stricter, other) / readiness.tickets
    return Estimates(at_bars=at_bars, baseline=baseline)


def standing(db: Connection, version: str, policy: Policy) -> tuple[Robustness, Stability]:
    return Robustness(trials.results(db, version), policy), Stability(*stability(db, version))


def _with_listed_decisions(policy: Policy, decisions: Decisions) -> Policy:
    """A misspelt critical pair would never match, and so let a slice through."""
    pairs = tuple(
        CriticalPair(**{side: decisions.require(name, "policy.critical") for side, name in pair})
        for pair in (policy.critical if decisions else ())
    )
    return policy.model_copy(update={"critical": pairs})


def _explained(
    db: Connection, config: Config, spec: TeamSpec, version: Version, readiness: Readiness, rules: Rules
) -> Readiness:
    notes = notes_on(db, config, spec, version, readiness)
    return replace(readiness, notes=notes, estimates=_estimates(db, version, readiness, rules))

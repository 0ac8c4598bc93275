"""The score stage: from stored replays to readiness. No model is called."""

from collections.abc import Iterator

from secondchair.blueprint.blueprint import changes
from secondchair.config.decisions import Decisions
from secondchair.config.policy import CriticalPair, Policy
from secondchair.errors import ConfigError, suggest
from secondchair.readiness.evidence import Counts
from secondchair.readiness.result import Readiness
from secondchair.readiness.verdict import Rules, judge
from secondchair.stages.workspace import Workspace
from secondchair.text import count, digest
from secondchair.warehouse import imports, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.evidence import Scored, commonest_error
from secondchair.warehouse.versions import Version


def score(workspace: Workspace, db: Connection, team: str | None) -> Readiness:
    blueprint, version = workspace.team(db, team)
    policy = _with_listed_decisions(workspace.config.policy, blueprint.decisions)
    versions.set_cutoff(db, version, policy.min_confidence)
    scored = Scored(db, version)
    evidence = scored.evidence()
    counts, automatable = Counts.of(evidence.tallies), blueprint.decisions.automatable
    slices = len({tally.segment for tally in evidence.tallies}) * len(automatable) + 1
    attempt = versions.attempt(db, version, policy.min_confidence, slices, spend=counts.answered > 0)
    rules = Rules(policy=policy, attempt=attempt, automatable=automatable)
    return Readiness(
        **vars(judge(evidence, rules)),
        team=blueprint.name,
        version=version.id,
        attempt=attempt.number,
        policy=policy,
        notes=tuple(_notes(workspace, db, version, counts)),
        fresh=judge(scored.evidence(only_fresh=True), rules) if attempt.number > 1 and counts.tickets else None,
    )


def what_changed(db: Connection, version: Version) -> str | None:
    previous = versions.previous_recipe(db, version)
    if previous is None:
        return None
    return (
        f"Changed since {version.team} last ran: {', '.join(changes(previous, version.recipe))}. "
        f"That makes it version {version.id}, whose outcomes are kept apart."
    )


def find_decision(spelling: str, decisions: Decisions, place: str) -> str:
    if (name := decisions.find(spelling)) is None:
        raise ConfigError(f'{place}: "{spelling}" is not a known decision. {suggest(spelling, decisions)}')
    return name


def _with_listed_decisions(policy: Policy, decisions: Decisions) -> Policy:
    """A misspelt critical pair would never match, and so let a slice through."""
    pairs = tuple(
        CriticalPair(**{side: find_decision(name, decisions, "policy.critical") for side, name in pair})
        for pair in (policy.critical if decisions else ())
    )
    return policy.model_copy(update={"critical": pairs})


def _notes(workspace: Workspace, db: Connection, version: Version, counts: Counts) -> Iterator[str]:
    if changed := what_changed(db, version):
        yield changed
    if counts.error:
        yield f"The commonest error: {commonest_error(db, version)}"
    if last := imports.latest(db):
        if rejected := len(last.report["rejected"]):
            yield f"The last import rejected {count(rejected, 'row')}, left out of every figure. `import` lists them."
        if set_aside := last.report["set_aside"]:
            yield f"{count(set_aside, 'ticket')} from earlier exports no longer fit the config, and are left out."
        if last.mapping != digest(workspace.mapping()):
            yield "The column or decision settings have changed since the last import. Run `import` to apply them."

"""The score stage: from stored replays to readiness. No model is called."""

from collections.abc import Iterator
from dataclasses import replace

from secondchair.blueprint import Blueprint
from secondchair.blueprint.recipe import changes
from secondchair.config.decisions import Decisions
from secondchair.config.policy import CriticalPair, Policy
from secondchair.config.teams import HttpTeam
from secondchair.config.tools import ReadTool
from secondchair.readiness.evidence import Counts
from secondchair.readiness.result import Readiness, Stability
from secondchair.readiness.verdict import Rules, judge
from secondchair.robustness.score import Robustness
from secondchair.stages.workspace import Workspace
from secondchair.text import count, digest
from secondchair.warehouse import imports, trials, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.evidence import Scored, commonest_error, stability
from secondchair.warehouse.versions import Version


def readiness_of(workspace: Workspace, team: str | None) -> Readiness:
    with workspace.transaction() as db:
        return score(workspace, db, team)


def has_run_as(workspace: Workspace, team: str, version_id: str) -> bool:
    """Whether the config still has this team, as this version."""
    with workspace.transaction() as db:
        return team in workspace.config.teams and workspace.team(db, team)[1].id == version_id


def present_version(workspace: Workspace, db: Connection, team: str | None) -> Version:
    """With the views set to the config's confidence cut-off."""
    version = workspace.team(db, team)[1]
    versions.set_cutoff(db, version, workspace.config.policy.min_confidence)
    return version


def score(workspace: Workspace, db: Connection, team: str | None) -> Readiness:
    """Of the team as it now is."""
    blueprint, version = workspace.team(db, team)
    readiness = score_version(workspace, db, version, workspace.config.policy)
    return replace(readiness, notes=(*_notes(workspace, db, version), *_caveats(blueprint)))


def score_version(workspace: Workspace, db: Connection, version: Version, policy: Policy) -> Readiness:
    decisions = workspace.decisions(db)
    policy = _with_listed_decisions(policy, decisions)
    versions.set_cutoff(db, version, policy.min_confidence)
    scored = Scored(db, version)
    evidence = scored.evidence()
    counts = Counts.of(evidence.tallies)
    slices = len({tally.segment for tally in evidence.tallies}) * len(decisions.automatable) + 1
    attempt = versions.attempt(db, version, policy.min_confidence, slices, spend=counts.answered > 0)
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


def what_changed(db: Connection, version: Version) -> str | None:
    previous = versions.previously_made_of(db, version)
    if previous is None:
        return None
    changed = changes(previous, versions.made_of(version.recipe, version.late_files))
    if not version.files:  # a team of the user's code that has not been built yet: its files are not known
        changed = [name for name in changed if not name.startswith(("the file", "the model clients"))] or changed
    return (
        f"Changed since {version.team} last ran: {', '.join(changed)}. "
        f"That makes it version {version.id}, whose outcomes are kept apart."
    )


def _with_listed_decisions(policy: Policy, decisions: Decisions) -> Policy:
    """A misspelt critical pair would never match, and so let a slice through."""
    pairs = tuple(
        CriticalPair(**{side: decisions.require(name, "policy.critical") for side, name in pair})
        for pair in (policy.critical if decisions else ())
    )
    return policy.model_copy(update={"critical": pairs})


def _notes(workspace: Workspace, db: Connection, version: Version) -> Iterator[str]:
    if changed := what_changed(db, version):
        yield changed
    if last := imports.latest(db):
        if rejected := len(last.report["rejected"]):
            yield f"The last import rejected {count(rejected, 'row')}, left out of every figure. `import` lists them."
        if set_aside := last.report["set_aside"]:
            yield f"{count(set_aside, 'ticket')} from earlier exports no longer fit the config, and are left out."
        if last.mapping != digest(workspace.mapping()):
            yield "The column or decision settings have changed since the last import. Run `import` to apply them."


def _caveats(blueprint: Blueprint) -> Iterator[str]:
    """What the team could know or do that a replay cannot vouch for."""
    if live := [name for name, tool in blueprint.tools.items() if isinstance(tool, ReadTool)]:
        yield f"These read tools saw today's data, not what was known when a ticket arrived: {', '.join(live)}."
    if isinstance(blueprint.team, HttpTeam):
        yield "This team is a service. That it acted on nothing, and had no hindsight, rests on its config alone."
    if blueprint.tickets.accept_leaks:
        yield f"The team sees columns that may give the decision away: {', '.join(blueprint.tickets.accept_leaks)}."

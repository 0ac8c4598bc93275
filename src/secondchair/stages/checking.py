"""The check stage: before anything is spent, is this team safe to run, and which version is it?"""

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, dataclass, replace

from secondchair.agents.worker import Assignment
from secondchair.blueprint import Blueprint
from secondchair.blueprint.recipe import recipe
from secondchair.config.teams import ChatTeam
from secondchair.config.tools import AsOfTool
from secondchair.errors import ConfigError, SecondchairError
from secondchair.intake.files import find_files
from secondchair.intake.leaks import SAMPLE, find_leaks
from secondchair.stages.dispatch import dispatch
from secondchair.stages.scoring import what_changed
from secondchair.stages.workspace import Workspace
from secondchair.text import digest, fold
from secondchair.warehouse import histories, replays, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.versions import Version


@dataclass(frozen=True)
class Checked:
    """A team that may be run."""

    assignment: Assignment
    version: Version


def check(workspace: Workspace, team: str | None, note: Callable[[str], None], *, pin: bool = True) -> Checked:
    """Unless `pin` is false, a new version is stored, which fixes its first batch and its precedents."""
    inspect(workspace, team)
    with workspace.transaction() as db:
        blueprint, version = workspace.team(db, team)
        if not blueprint.decisions.proposable or not replays.any_tickets(db):
            raise SecondchairError("There is no decided ticket to replay. Check tickets.files and tickets.decision.")
        _refuse_leaks(db, blueprint)
        if changed := what_changed(db, version):
            note(changed)
        if pin and not version.stored:
            versions.store(db, version)
            version = replace(version, stored=True)
        tables = {
            name: histories.table(db, name) for name, tool in blueprint.tools.items() if isinstance(tool, AsOfTool)
        }
        assignment = replace(_bare(workspace, blueprint), precedents=versions.precedents(db, version), histories=tables)
    return Checked(assignment, version)


def check_live(workspace: Workspace, team: str | None) -> Checked:
    """For production, where a lookup really runs, since now is when the ticket arrives."""
    inspect(workspace, team)
    with workspace.transaction() as db:
        blueprint, version = workspace.team(db, team)
        precedents = versions.precedents(db, version)
    if not blueprint.decisions.proposable or (blueprint.learn_from and not precedents):
        raise SecondchairError(
            f"{blueprint.name} cannot run here: it needs a precedent team's warehouse, or else the decisions, "
            "from the warehouse, a permit or [decisions]."
        )
    for name, tool in blueprint.tools.items() if isinstance(blueprint.team, ChatTeam) else ():
        if isinstance(tool, AsOfTool) and not tool.function:
            raise ConfigError(f"tools.{name} must look up today's data for a live ticket. Give it a function.")
    return Checked(replace(_bare(workspace, blueprint), precedents=precedents, live=True), version)


def inspect(workspace: Workspace, team: str | None) -> None:
    """Builds a team of the user's own code once, behind the wall, and keeps what it turned out to be made of."""
    with workspace.transaction() as db:
        blueprint, _ = workspace.team(db, team)
    if not blueprint.entry_points:
        return
    with closing(dispatch([_bare(workspace, blueprint)], iter(()))) as stream:
        findings = next(returns.findings for returns in stream if returns.findings)
    with workspace.transaction() as db:
        versions.keep_findings(db, digest(recipe(blueprint)), asdict(findings))


def _bare(workspace: Workspace, blueprint: Blueprint) -> Assignment:
    files = [tool.file for tool in blueprint.tools.values() if isinstance(tool, AsOfTool)]
    return Assignment(
        blueprint=blueprint,
        hidden=[
            workspace.state,
            workspace.route_log,
            workspace.permit_file.path,
            *find_files(workspace.folder, blueprint.tickets.files),
        ],
        history_files=find_files(workspace.folder, files),
    )


def _refuse_leaks(db: Connection, blueprint: Blueprint) -> None:
    accepted = set(map(fold, blueprint.tickets.accept_leaks))
    leaks = find_leaks(replays.sample(db, SAMPLE), blueprint.tickets, blueprint.decisions)
    if found := [leak for leak in leaks if not accepted & set(map(fold, leak.columns))]:
        columns = ", ".join(dict.fromkeys(f'"{leak.columns[-1]}"' for leak in found))
        raise ConfigError(
            "\n".join(leak.finding for leak in found[:5])
            + "\nA backtest on that would pass any team. Hide it from the team, or cut it from the export. "
            f"If it really is known when a ticket arrives, set accept_leaks = [{columns}] under [tickets]."
        )

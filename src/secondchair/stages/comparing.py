"""Compares two versions, each named by a team or by the start of its hash."""

from secondchair.blueprint.recipe import changes
from secondchair.errors import ConfigError, suggest
from secondchair.readiness.comparison import Comparison
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import pairing, versions
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.versions import Version

SHORTEST_PREFIX = 4


def compare(workspace: Workspace, old: str, new: str) -> Comparison:
    with workspace.transaction() as db:
        before, after = _find(workspace, db, old), _find(workspace, db, new)
        pairs, sides = pairing.pair(db, before, after)
    made = [versions.made_of(version.recipe, version.late_files) for version in (before, after)]
    other_kind = before.recipe.get("the team's kind") != after.recipe.get("the team's kind")
    changed = ["the kind of team"] if other_kind else changes(*made)
    return Comparison(old=sides[0], new=sides[1], changes=tuple(changed), pairs=pairs)


def _find(workspace: Workspace, db: Connection, name: str) -> Version:
    if name in workspace.config.teams:
        version = workspace.team(db, name)[1]
        if not version.stored:
            raise ConfigError(f"{name} has not run as it now is. Run `secondchair backtest --team {name}`.")
        return version
    known = [entry.version for entry in versions.listing(db)]
    found = [version for version in known if len(name) >= SHORTEST_PREFIX and version.startswith(name)]
    if len(found) != 1:
        raise ConfigError(f'"{name}" names no one team or version. {suggest(name, [*workspace.config.teams, *known])}')
    return versions.load(db, found[0])

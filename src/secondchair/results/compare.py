"""Compares two versions, each named by a team or by the start of its hash."""

from secondchair.backtest.current_team import current_team
from secondchair.backtest.score import staleness
from secondchair.config import Config
from secondchair.errors import ConfigError, suggest
from secondchair.readiness.comparison import Comparison
from secondchair.versions.changes import changes
from secondchair.versions.version import Version
from secondchair.warehouse import comparison, versions
from secondchair.warehouse.connection import Connection

SHORTEST_PREFIX = 4


def compare(db: Connection, config: Config, old: str, new: str, *, practice: bool) -> Comparison:
    """Versions that share only practice tickets are compared on those."""
    before, after = _find(db, config, old), _find(db, config, new)
    pairs, sides = comparison.pair(db, before, after, practice=practice)
    if not (pairs or practice) and (on_practice := compare(db, config, old, new, practice=True)).tickets:
        return on_practice
    changed = changes(before.whole_manifest, after.whole_manifest)
    return Comparison(
        old=sides[0],
        new=sides[1],
        changes=tuple(changed),
        pairs=pairs,
        practice=practice,
        stale=staleness(db, config, after),
    )


def _find(db: Connection, config: Config, name: str) -> Version:
    if name in config.teams:
        version = current_team(db, config, name).version
        if not version.stored:
            raise ConfigError(f"{name} has not run as it now is. Run {config.command('backtest', team=name)}.")
        return version
    known = [entry.version for entry in versions.listing(db)]
    found = [version for version in known if len(name) >= SHORTEST_PREFIX and version.startswith(name)]
    if len(found) != 1:
        raise ConfigError(f'"{name}" names no one team or version. {suggest(name, [*config.teams, *known])}')
    return versions.load(db, found[0])

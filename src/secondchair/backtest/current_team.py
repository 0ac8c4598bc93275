"""A team as the config and its files now have it, and which version that is."""

from typing import NamedTuple

from secondchair.agents.adapters.registry import team_manifest, team_spec
from secondchair.config import Config
from secondchair.hashing import digest, file_hash
from secondchair.versions.changes import changes
from secondchair.versions.manifest import file_entries
from secondchair.versions.spec import TeamSpec
from secondchair.versions.version import Version
from secondchair.warehouse import imports, versions
from secondchair.warehouse.connection import Connection


class CurrentTeam(NamedTuple):
    spec: TeamSpec
    version: Version


def current_spec(db: Connection, config: Config, name: str | None) -> TeamSpec:
    return team_spec(config, config.team_name(name), imports.decisions(db, config))


def current_team(db: Connection, config: Config, name: str | None) -> CurrentTeam:
    """A team of the user's own code is not built here. It is taken to use the files that it used when last built."""
    spec = current_spec(db, config, name)
    from_config = team_manifest(spec)
    findings = versions.findings(db, digest(from_config))
    hashes = {shown: file_hash(spec.folder / path) for shown, path in findings.files.items()}
    draft = Version(
        id="",
        team=spec.name,
        manifest=from_config | findings.facts | file_entries(hashes),
        learn_from=spec.learn_from,
        files={path: hashes[shown] for shown, path in findings.files.items()},
    )
    return CurrentTeam(spec, versions.identify(db, draft, lambda path: file_hash(spec.folder / path)))


def is_current(db: Connection, config: Config, name: str, version_id: str) -> bool:
    """Whether the config still has this team, as this version."""
    return name in config.teams and current_team(db, config, name).version.id == version_id


def what_changed(db: Connection, version: Version) -> str | None:
    """Since its team last ran, if that was as another version."""
    previous = versions.last_run_by(db, version.team)
    if previous is None or previous.id == version.id:
        return None
    changed = changes(previous.whole_manifest, version.whole_manifest, new_was_built=bool(version.files))
    return (
        f"Changed since {version.team} last ran: {', '.join(changed)}. "
        f"That makes it version {version.id}, whose outcomes are kept apart."
    )

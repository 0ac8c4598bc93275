"""A team as the config and its files now have it, and which version that is."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import NamedTuple

from secondchair.agents.adapters.registry import team_manifest, team_spec
from secondchair.config import Config
from secondchair.hashing import digest, file_hash
from secondchair.versions.changes import changes
from secondchair.versions.keys import Key
from secondchair.versions.manifest import Manifest, file_entries
from secondchair.versions.spec import TeamSpec
from secondchair.versions.version import Version
from secondchair.warehouse import imports, versions
from secondchair.warehouse.connection import Connection

MOST_SUBSETS = 30


class CurrentTeam(NamedTuple):
    spec: TeamSpec
    version: Version


def current_spec(db: Connection, config: Config, name: str | None) -> TeamSpec:
    return team_spec(config, config.team_name(name), imports.decisions(db, config))


def current_team(db: Connection, config: Config, name: str | None) -> CurrentTeam:
    """A team of the user's own code is not built here. It is taken to use the files that it used when last built."""
    spec = current_spec(db, config, name)
    first, *others = _manifests(spec)
    findings = versions.findings(db, [digest(manifest) for manifest in (first, *others)])
    hashes = {shown: file_hash(spec.folder / path) for shown, path in findings.files.items()}
    files = {path: hashes[shown] for shown, path in findings.files.items()}

    def identify(from_config: Manifest) -> Version:
        manifest = from_config | findings.facts | file_entries(hashes)
        draft = Version(
            id="",
            team=spec.name,
            manifest=manifest,
            learn_from=spec.learn_from,
            uses_text_model=spec.uses_text_model,
            files=files,
        )
        return versions.identify(db, draft, lambda path: file_hash(spec.folder / path))

    version = identify(first)
    return CurrentTeam(
        spec, version if version.stored else next((v for v in map(identify, others) if v.stored), version)
    )


def _manifests(spec: TeamSpec) -> Iterator[Manifest]:
    """Its own, and those that it would have had before its actions were given a `function`.

    A team in code never sees that key, so adding it keeps the version. A config team takes the tool's schema from it.
    """
    manifest = team_manifest(spec)
    keys = [key for name in spec.actions if spec.factory and (key := Key.TOOL_SETTING.of(name, "function")) in manifest]
    subsets = (subset for size in range(1, len(keys)) for subset in combinations(keys, size))
    for added in dict.fromkeys([(), tuple(keys), *islice(subsets, MOST_SUBSETS)]):
        yield {key: value for key, value in manifest.items() if key not in added}


def unrunnable_actions(db: Connection, spec: TeamSpec) -> list[str]:
    """A note for each action that `Live` would have no way to carry out."""
    held = versions.findings(db, [digest(team_manifest(spec))]).tools or []
    cost = "makes a new version, so add it first" if spec.tools and not spec.factory else "makes no new version"
    return [
        f"tools.{name} has no function, so Live and the API cannot carry it out and would hand its tickets to people. "
        f'Add function = "module:name", unless your own code carries it out. That {cost}.'
        for name, tool in spec.actions.items()
        if not tool.function and name not in held
    ]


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

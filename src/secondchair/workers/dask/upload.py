"""The files that go along with a team to a machine that shares no disk."""

from pathlib import Path

from secondchair.errors import ConfigError
from secondchair.versions.manifest import is_private
from secondchair.versions.version import Version
from secondchair.workers.protocol import WorkerSpec

SENT_SUFFIXES = (".py", ".md", ".txt", ".json", ".toml", ".yaml", ".yml", ".j2", ".jinja")
LARGEST_SENT, MOST_SENT = 2**20, 2**26


def files_to_upload(spec: WorkerSpec, version: Version) -> dict[str, bytes]:
    """Its own files, and the small code and prompt files beside them, which it may yet read. Never an export."""
    folder = spec.team.folder
    if not spec.team.entry_points:
        return {}
    kept_back = [path.resolve() for path in (*spec.hidden.decisions, *spec.hidden.histories)]
    paths = {folder / path for path in version.files if not Path(path).is_absolute()}
    for path in (path for suffix in SENT_SUFFIXES for path in folder.glob(f"**/*{suffix}")):
        parts = path.relative_to(folder).parts
        is_hidden = any(part.startswith(".") or part.endswith("-packages") for part in parts)
        if not (is_hidden or is_private(path)) and path.is_file() and path.stat().st_size <= LARGEST_SENT:
            paths.add(path)
    paths = {path for path in paths if path.is_file() and not any(map(path.resolve().is_relative_to, kept_back))}
    if sum(path.stat().st_size for path in paths) > MOST_SENT:
        raise ConfigError(
            f"{folder} holds over {MOST_SENT >> 20} MB of code and text to send. Move what is not the team's."
        )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}

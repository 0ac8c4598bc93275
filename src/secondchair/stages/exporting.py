"""Writes a team's outcomes to a file, whole or not at all."""

import tempfile
from pathlib import Path

from secondchair.errors import ConfigError
from secondchair.intake.files import would_import
from secondchair.stages.scoring import present_version
from secondchair.stages.workspace import Workspace
from secondchair.warehouse import exporting


def export(workspace: Workspace, team: str | None, path: Path, *, transcripts: bool) -> int:
    target = path.absolute()
    if (suffix := target.suffix.lower()) not in exporting.FORMATS:
        raise ConfigError(f"{path}: the name must end in {', '.join(exporting.FORMATS)}.")
    if would_import(target, workspace.folder, workspace.config.tickets.files):
        raise ConfigError(f"{path} matches tickets.files, so it would be taken for an export. Choose another place.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder, workspace.transaction() as db:
        draft = Path(folder, "outcomes")
        rows = exporting.export(db, present_version(workspace, db, team), draft, suffix, transcripts=transcripts)
        draft.chmod(0o600)
        draft.replace(target)
    return rows

"""Writes a team's outcomes to a file, whole or not at all."""

import tempfile
from pathlib import Path

from secondchair.backtest.current_team import current_team
from secondchair.config import Config
from secondchair.errors import ConfigError
from secondchair.intake.sources.files import would_import
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.export import FORMATS, write_outcomes


def export(db: Connection, config: Config, team: str | None, path: Path, *, transcripts: bool) -> int:
    target = path.absolute()
    if (suffix := target.suffix.lower()) not in FORMATS:
        raise ConfigError(f"{path}: the name must end in {', '.join(FORMATS)}.")
    if would_import(target, config.paths.folder, config.tickets.files):
        raise ConfigError(f"{path} matches tickets.files, so it would be taken for an export. Choose another place.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        draft = Path(folder, "outcomes")
        rows = write_outcomes(db, current_team(db, config, team).version, draft, suffix, transcripts=transcripts)
        draft.chmod(0o600)
        draft.replace(target)
    return rows

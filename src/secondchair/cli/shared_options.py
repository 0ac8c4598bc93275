"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_CONFIG = Path("secondchair.toml")

ConfigPath = Annotated[Path, typer.Option("--config", "-c", help="The project's config.")]
TeamName = Annotated[str | None, typer.Option("--team", "-t", help="Optional with one team, or a default_team.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Port = Annotated[int | None, typer.Option(min=1, max=65535, help="Default: 8501, or the next free one.")]

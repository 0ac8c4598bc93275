"""Lays the demo out as an ordinary project."""

import csv
from collections.abc import Sequence
from pathlib import Path

from secondchair.config import CONFIG_NAME
from secondchair.demo.desk import generate
from secondchair.errors import ConfigError

HERE = Path(__file__).parent
TICKETS_FILE = "exports/generated-tickets.csv"


def make_demo(folder: Path) -> Path:
    """Returns the config's path. An earlier demo there is left as it is, with any edits."""
    config = folder / CONFIG_NAME
    if config.exists() and (folder / TICKETS_FILE).exists():
        return config
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConfigError(f"{folder} is in use. Name a new or empty folder: secondchair demo DIR")
    _write(folder / TICKETS_FILE, [case.row for case in generate()])
    config.write_bytes((HERE / CONFIG_NAME).read_bytes())
    return config


def _write(path: Path, rows: Sequence[dict[str, str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)

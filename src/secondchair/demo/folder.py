"""Lays the demo out as an ordinary project."""

import csv
from collections.abc import Sequence
from pathlib import Path

from secondchair.config import CONFIG_NAME
from secondchair.demo.generator import generate, order_history, refund_history
from secondchair.errors import ConfigError

FILES = Path(__file__).parent / "project-files"
BASELINE, RULES = "baseline", "rules"
ORDERS_FILE = "history/generated-orders.csv"
TICKETS_FILE = "exports/generated-tickets.csv"


def make_demo(folder: Path) -> Path:
    """Returns the config's path. An earlier demo there is left as it is, with any edits."""
    config = folder / CONFIG_NAME
    if config.exists() and (folder / TICKETS_FILE).exists():
        return config
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConfigError(f"{folder} is in use. Name a new or empty folder after `demo`.")
    cases = list(generate())
    add_rows(folder / TICKETS_FILE, [case.row for case in cases])
    add_rows(folder / ORDERS_FILE, list(order_history(cases)))
    add_rows(folder / "history/generated-refunds.csv", list(refund_history(cases)))
    for name in ("desk_team.py", "policy.md", CONFIG_NAME):
        (folder / name).write_bytes((FILES / name).read_bytes())
    return config


def add_rows(path: Path, rows: Sequence[dict[str, str]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        if not file.tell():
            writer.writeheader()
        writer.writerows(rows)

"""Keeps each version's rows of the `plan` view in a file, since working them out takes most of a page's time.

The file's name holds a hash of all that the view reads, so one that is out of date is never used.
"""

import os
from pathlib import Path

from secondchair.hashing import digest
from secondchair.warehouse.connection import CACHE_FOLDER, Connection
from secondchair.warehouse.engine import literal

OWN = "WHERE version = $1"
INPUTS = {
    "tickets": "SELECT * EXCLUDE (ticket_id, text, fields, source_row, source_file, source_line) FROM tickets",
    "replays": f"SELECT ticket_key, repeat, agent_decision, reason, failed, confidence FROM replays {OWN}",
    "precedents": f"SELECT ticket_id FROM precedents {OWN}",
    "differences": f"FROM differences {OWN}",
    "versions": f"FROM versions {OWN}",
    "scores": f"FROM scores WHERE screen = (SELECT screen FROM versions {OWN})",
    "screens": "SELECT screen FROM screens",
    "migrations": "SELECT number FROM migrations",  # each makes the view anew
    **{
        table: f"FROM {table}"
        for table in ("copies", "counting", "forgotten", "moved", "practice", "second_sample", "unblind")
    },
}
"""A ticket's `draw` stands for its id, which would take longer to hash."""
HASHES = ", ".join(f"(SELECT sum(hash(hash(*COLUMNS(*)))) FROM ({rows}))" for rows in INPUTS.values())
ABOUT_THE_FILE = "SELECT path, readonly, getvariable('stamp') FROM duckdb_databases() WHERE database_name = 'warehouse'"

_last_hash: dict[tuple[str, str], tuple[str | None, str]] = {}
"""By warehouse and version, with the stamp that the file then had."""


def plan_of(db: Connection, version: str) -> str:
    """What to select the version's plan from, until the next write."""
    return cached(db, version, "plan", "FROM plan WHERE version = $version")


def cached(db: Connection, version: str, name: str, query: str) -> str:
    """What to select a query's rows from. It must read only INPUTS, and its one parameter is `$version`."""
    ((warehouse, is_read_only, stamp),) = db.execute(ABOUT_THE_FILE).fetchall()
    last_stamp, inputs = _last_hash.get((warehouse, version), (None, ""))
    if stamp is None or stamp != last_stamp:
        inputs = digest(db.execute(f"SELECT {HASHES}", [version]).fetchall())
        _last_hash[warehouse, version] = stamp, inputs
    own, query = f"{name}-{digest(version)}", query.replace("$version", literal(version))
    path = Path(warehouse).with_name(CACHE_FOLDER) / f"{own}-{digest([query, inputs])}.parquet"
    if not path.exists():
        if is_read_only:
            return f"({query})"
        path.parent.mkdir(0o700, exist_ok=True)
        for outdated in path.parent.glob(f"{own}-*"):
            outdated.unlink()
        _write(db, query, path)
    return f"read_parquet({literal(path)}, hive_partitioning = false)"


def _write(db: Connection, query: str, path: Path) -> None:
    """It gets its name only once it is whole."""
    draft = path.with_suffix(".part")
    db.execute(f"COPY ({query}) TO {literal(draft)} (FORMAT parquet)")
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(path)

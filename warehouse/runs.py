"""Each backtest, and how far it got."""

from dataclasses import dataclass
from datetime import datetime

from secondchair.versions.version import Version
from secondchair.warehouse.connection import Connection, now, one


@dataclass(frozen=True)
class Run:
    team: str
    version: str
    started_at: datetime
    finished_at: datetime | None
    planned: int
    done: int
    url: str | None
    """Its page in Prefect."""
    running: bool = False


def start(db: Connection, version: Version, planned: int, url: str | None) -> int:
    run_id = int(one(db, "SELECT coalesce(max(run_id), 0) + 1 FROM runs"))
    db.execute(
        "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, NULL)", [run_id, version.id, version.team, url, planned, now()]
    )
    return run_id


def finish(db: Connection, run_id: int) -> None:
    db.execute("UPDATE runs SET finished_at = ? WHERE run_id = ?", [now(), run_id])


def latest(db: Connection, number: int) -> list[Run]:
    query = """
        SELECT team, version, started_at, finished_at, planned, coalesce(done, 0), url
        FROM runs LEFT JOIN (SELECT run_id, count() AS done FROM replays GROUP BY 1) USING (run_id)
        ORDER BY run_id DESC LIMIT ?
    """
    return [Run(*row) for row in db.execute(query, [number]).fetchall()]

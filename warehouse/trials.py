"""The results of each version's latest probe."""

from collections.abc import Sequence

from secondchair.robustness.score import TrialResult
from secondchair.warehouse.connection import Connection, now, one
from secondchair.warehouse.versions import Version


def replace(db: Connection, version: Version, settings: str, found: Sequence[TrialResult], *, final: bool) -> None:
    """`final` is false if a trial ended in an error, which another probe may not."""
    db.execute("DELETE FROM trials WHERE version = ?", [version.id])
    columns = [[getattr(result, name) for result in found] for name in TrialResult.__slots__]
    db.execute(
        f"INSERT INTO trials SELECT ?, ?, ?, ?, {', '.join(['unnest(?::VARCHAR[])'] * len(columns))}",
        [version.id, settings, final, now(), *columns],
    )


def are_final(db: Connection, version: Version, settings: str) -> bool:
    return bool(one(db, "SELECT bool_and(final AND settings = ?) FROM trials WHERE version = ?", settings, version.id))


def results(db: Connection, version: str) -> list[TrialResult]:
    names = TrialResult.__slots__
    rows = db.execute(f"SELECT {', '.join(names)} FROM trials WHERE version = ? ORDER BY rowid", [version]).fetchall()
    return [TrialResult(**dict(zip(names, row, strict=True))) for row in rows]

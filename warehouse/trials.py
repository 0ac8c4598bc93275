"""The results of each version's latest probe."""

from collections.abc import Sequence

from secondchair.readiness.robustness import TrialResult
from secondchair.records.stored_replay import TRANSCRIPT
from secondchair.versions.version import Version
from secondchair.warehouse.connection import Connection, now, one

COLUMNS = ("kind", "ticket_id", "change", "failure", "note", "segment", "decision", "score")


def replace(db: Connection, version: Version, settings: str, found: Sequence[TrialResult], *, final: bool) -> None:
    """`final` is false if a trial ended in an error, which another probe may not."""
    db.execute("DELETE FROM trials WHERE version = ?", [version.id])
    columns = [[getattr(result, name) for result in found] for name in COLUMNS]
    columns.append([TRANSCRIPT.dump_json(result.transcript).decode() for result in found])
    db.execute(
        f"INSERT INTO trials (version, settings, final, probed_at, {', '.join(COLUMNS)}, transcript) "
        f"SELECT ?, ?, ?, ?, {', '.join(['unnest(?::VARCHAR[])'] * len(columns))}",
        [version.id, settings, final, now(), *columns],
    )


def are_final(db: Connection, version: Version, settings: str) -> bool:
    return bool(one(db, "SELECT bool_and(final AND settings = ?) FROM trials WHERE version = ?", settings, version.id))


def results(db: Connection, version: str) -> list[TrialResult]:
    """Without their transcripts."""
    rows = db.execute(f"SELECT {', '.join(COLUMNS)} FROM trials WHERE version = ? ORDER BY rowid", [version]).fetchall()
    return [TrialResult(**dict(zip(COLUMNS, row, strict=True))) for row in rows]

"""The project's attempts: each try at a GO."""

from secondchair.readiness.evidence import Attempt
from secondchair.versions.version import Version
from secondchair.warehouse.connection import Connection, first, now, one


def next_attempt(db: Connection) -> int:
    return int(one(db, "SELECT count() + 1 FROM attempts"))


def attempt(db: Connection, version: Version, min_confidence: float, slices: int, *, spend: bool) -> Attempt:
    """The earliest attempt that covers this look, or else the next one, which `spend` uses up."""
    query = "SELECT attempt, slices FROM attempts WHERE version = ? AND min_confidence = ? AND slices >= ? ORDER BY 1"
    row = first(db, query, version.id, min_confidence, slices)
    if row:
        return Attempt(number=row[0], slices=row[1])
    number = next_attempt(db)
    if spend:
        db.execute("INSERT INTO attempts VALUES (?, ?, ?, ?, ?)", [number, version.id, min_confidence, slices, now()])
    return Attempt(number=number, slices=slices)

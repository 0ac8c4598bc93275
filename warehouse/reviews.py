"""People's reviews of outcomes, and the queue of what to review next."""

from dataclasses import dataclass
from datetime import datetime

from secondchair.records import Ruling
from secondchair.warehouse.connection import Connection, now
from secondchair.warehouse.listings import LISTED, WORST_FIRST, Listed, Selection, list_rows

DISAGREEMENTS_PER_AGREEMENT = 4


@dataclass(frozen=True)
class Review:
    by: str
    ruling: Ruling
    severe: bool
    note: str
    at: datetime | None = None


@dataclass(frozen=True)
class Queue:
    next: Listed | None
    left: int


def add(db: Connection, version: str, ticket_id: str, review: Review) -> None:
    db.execute(
        "INSERT INTO reviews SELECT count() + 1, ?, ?, ?, ?, ?, ?, ? FROM reviews",
        [version, ticket_id, review.by, review.ruling.value, review.severe, review.note, now()],
    )


def of_ticket(db: Connection, version: str, ticket_id: str) -> list[Review]:
    query = "SELECT reviewer, ruling, severe, note, reviewed_at FROM reviews WHERE version = ? AND ticket_id = ?"
    rows = db.execute(f"{query} ORDER BY review_id", [version, ticket_id]).fetchall()
    return [Review(by, Ruling(ruling), *rest) for by, ruling, *rest in rows]


def queue(db: Connection, version: str, selection: Selection, skipped: list[str]) -> Queue:
    """Disagreements, largest amounts first, with a random sample of agreements at uneven places among them."""
    source, parameters = selection.query(version)
    answered = f"SELECT {LISTED} {source} AND agent_decision IS NOT NULL"
    db.execute(f"CREATE OR REPLACE TEMP TABLE answered AS {answered}", parameters)
    ((misses,),) = db.execute("SELECT count() FROM answered WHERE outcome = 'disagree'").fetchall()
    step = DISAGREEMENTS_PER_AGREEMENT
    ordered = f"""
        FROM (
            SELECT *, row_number() OVER (ORDER BY {WORST_FIRST}) AS turn FROM answered WHERE outcome = 'disagree'
            UNION ALL
            SELECT *, row_number() OVER (ORDER BY draw) * {step} - ticket_key % {step} + 0.5
            FROM (FROM answered WHERE outcome = 'agree' ORDER BY draw LIMIT {-(-misses // step)})
        )
        WHERE ticket_key NOT IN (
            SELECT ticket_key FROM tickets
            WHERE ticket_id IN (SELECT ticket_id FROM reviews WHERE version = $version)
                OR list_contains($skipped::VARCHAR[], ticket_id)
        )
    """
    found = list_rows(db, ordered, {"version": version, "skipped": skipped}, "turn")
    return Queue(next(iter(found.rows), None), found.total)

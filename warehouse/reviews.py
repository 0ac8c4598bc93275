"""People's reviews of outcomes, and the queue of what to review next."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from secondchair.records import Ruling
from secondchair.warehouse.connection import Connection, first, now, one
from secondchair.warehouse.listings import WORST_FIRST
from secondchair.warehouse.plan_cache import plan_of
from secondchair.warehouse.selection import FLAGS, Selection
from secondchair.warehouse.tallies import IS_RECENT

DISAGREEMENTS_PER_AGREEMENT = 4
PAGE_SIZE = 20
COLUMNS = "reviewer, ruling, severe, note, reviewed_at, ticket_id"


@dataclass(frozen=True)
class Review:
    by: str
    ruling: Ruling
    severe: bool
    note: str
    at: datetime | None = field(default=None, compare=False)
    ticket_id: str = field(default="", compare=False)


@dataclass(frozen=True, kw_only=True)
class ReviewSelection:
    by: str | None = None
    ruling: Ruling | None = None
    severe: bool = False
    search: str = ""
    """In the ticket's id or the note."""
    page: int = 1


class Queue(NamedTuple):
    next: list[str]
    """The ids of the first few."""
    total: int


class Reviews(NamedTuple):
    rows: list[Review]
    total: int


def add(db: Connection, version: str, ticket_id: str, review: Review) -> None:
    """One that only repeats its reviewer's last word adds nothing."""
    if review not in of_ticket(db, version, ticket_id):
        db.execute(
            "INSERT INTO reviews SELECT count() + 1, ?, ?, ?, ?, ?, ?, ? FROM reviews",
            [version, ticket_id, review.by, review.ruling.value, review.severe, review.note, now()],
        )


def of_ticket(db: Connection, version: str, ticket_id: str) -> list[Review]:
    """Each reviewer's latest."""
    return _read(db, "FROM rulings WHERE version = ? AND ticket_id = ? ORDER BY review_id", [version, ticket_id])


def page(db: Connection, version: str, selection: ReviewSelection) -> Reviews:
    """Each reviewer's latest on each ticket, newest first."""
    source = """
        FROM rulings WHERE version = ? AND reviewer = coalesce(?, reviewer) AND ruling = coalesce(?, ruling)
            AND (severe OR NOT ?) AND contains(lower(ticket_id || chr(10) || note), ?)
    """
    given = [version, selection.by, selection.ruling, selection.severe, selection.search.strip().lower()]
    rows = _read(
        db, f"{source} ORDER BY review_id DESC LIMIT {PAGE_SIZE} OFFSET {PAGE_SIZE * (selection.page - 1):d}", given
    )
    return Reviews(rows, one(db, f"SELECT count() {source}", *given))


def _read(db: Connection, source: str, given: Sequence[object]) -> list[Review]:
    rows = db.execute(f"SELECT {COLUMNS} {source}", given).fetchall()
    return [Review(by, Ruling(ruling), *rest) for by, ruling, *rest in rows]


def reviewers(db: Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT reviewer FROM reviews ORDER BY 1").fetchall()]


class Standing(NamedTuple):
    """Where a counted answer stands in its slice."""

    segment: str
    decision: str
    score: float
    is_recent: bool


def standing(db: Connection, version: str, ticket_id: str) -> Standing | None:
    query = f"""
        SELECT segment, agent_decision, coalesce(score, 0), {IS_RECENT} FROM (
            SELECT *, max(dated) OVER (PARTITION BY segment, agent_decision) AS latest
            FROM {plan_of(db, version)} WHERE counted AND agent_decision IS NOT NULL
        ) WHERE ticket_id = ?
    """
    return Standing(*row) if (row := first(db, query, ticket_id)) else None


def queue(db: Connection, version: str, selection: Selection, passed_over: Collection[str]) -> Queue:
    """Disagreements, largest amounts first, with a random sample of agreements at uneven places among them."""
    source, parameters = selection.query(version, plan_of(db, version))
    slim = (
        f"SELECT ticket_key, amount, dated, draw, outcome = 'agree' AS agrees FROM ({source} AND {FLAGS['answered']})"
    )
    db.execute(f"CREATE OR REPLACE TEMP TABLE answered AS {slim}", parameters)
    misses, step = one(db, "SELECT count() FROM answered WHERE NOT agrees"), DISAGREEMENTS_PER_AGREEMENT
    query = f"""
        SELECT min_by(ticket_id, turn, {PAGE_SIZE}), count() FROM (
            SELECT ticket_key, row_number() OVER (ORDER BY {WORST_FIRST}) AS turn FROM answered WHERE NOT agrees
            UNION ALL
            SELECT ticket_key, row_number() OVER (ORDER BY draw) * {step} - ticket_key % {step} + 0.5
            FROM (FROM answered WHERE agrees ORDER BY draw LIMIT {-(-misses // step)})
        ) JOIN tickets USING (ticket_key)
        ANTI JOIN (SELECT ticket_id FROM reviews WHERE version = ? UNION SELECT unnest(?::VARCHAR[])) USING (ticket_id)
    """
    ((ids, total),) = db.execute(query, [version, list(passed_over)]).fetchall()
    return Queue(ids or [], total)

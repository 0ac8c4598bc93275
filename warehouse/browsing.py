"""What the dashboard lists: outcomes over time, pages of tickets, and one ticket in full."""

import json
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from secondchair.readiness.evidence import Counts
from secondchair.records import Outcome, Ticket
from secondchair.warehouse.connection import Connection, first, one

PAGE_SIZE = 10
PREVIEW_CHARACTERS = 200
PERIODS = {"day": 45, "week": 400, "month": 3000}
"""The longest span, in days, that each period is used for."""


@dataclass(frozen=True, kw_only=True)
class Selection:
    outcome: Outcome = Outcome.DISAGREE
    segment: str | None = None
    decision: str | None = None
    page: int = 1


@dataclass(frozen=True, slots=True)
class Listed:
    ticket_id: str
    segment: str
    dated: datetime | None
    amount: Decimal | None
    human_decision: str
    agent_decision: str | None
    reason: str | None
    preview: str


@dataclass(frozen=True, kw_only=True)
class Case:
    """One ticket as the team saw it, and all that the team did with it."""

    ticket: Ticket
    rationale: str
    stop_reason: str
    transcript: list[dict[str, str]]
    calls: list[dict[str, Any]]


@dataclass(frozen=True)
class Trend:
    period: str
    counts: dict[datetime, Counts]


def trend(db: Connection, version: str) -> Trend:
    days = one(db, "SELECT date_diff('day', min(dated), max(dated)) FROM plan WHERE version = ?", version) or 0
    period = next((name for name, longest in PERIODS.items() if days <= longest), "year")
    rows = db.execute(
        """
        SELECT date_trunc(?, dated)::TIMESTAMP, histogram(outcome) FROM plan
        WHERE version = ? AND counted AND dated IS NOT NULL GROUP BY 1 ORDER BY 1
        """,
        [period, version],
    ).fetchall()
    return Trend(period, {start: Counts(**found) for start, found in rows})


def page(db: Connection, version: str, selection: Selection) -> list[Listed]:
    """Largest amounts first, then newest."""
    rows = db.execute(
        f"""
        WITH chosen AS (
            SELECT ticket_key, ticket_id, p.segment, dated, amount, p.human_decision, agent_decision, reason
            FROM plan p
            WHERE version = $version AND counted AND outcome = $outcome
                AND ($segment IS NULL OR p.segment = $segment) AND ($decision IS NULL OR agent_decision = $decision)
            ORDER BY abs(amount) DESC NULLS LAST, dated DESC, ticket_id LIMIT {PAGE_SIZE} OFFSET $skip
        )
        SELECT c.* EXCLUDE (ticket_key), left(text, {PREVIEW_CHARACTERS}) FROM chosen c JOIN tickets USING (ticket_key)
        ORDER BY abs(c.amount) DESC NULLS LAST, dated DESC, c.ticket_id
        """,
        {
            "version": version,
            "outcome": selection.outcome.value,
            "segment": selection.segment,
            "decision": selection.decision,
            "skip": (selection.page - 1) * PAGE_SIZE,
        },
    ).fetchall()
    return [Listed(*row) for row in rows]


def case(db: Connection, version: str, ticket_id: str) -> Case | None:
    row = first(
        db,
        """
        SELECT text, fields, segment, rationale, stop_reason, transcript, calls
        FROM tickets t JOIN replays r USING (ticket_key)
        WHERE version = $1 AND t.ticket_id = $2 AND r.ticket_id = $2 AND repeat = 0
        """,
        version,
        ticket_id,
    )
    if row is None:
        return None
    text, fields, segment, rationale, stop_reason, transcript, calls = row
    return Case(
        ticket=Ticket(ticket_id, text, json.loads(fields), segment),
        rationale=rationale,
        stop_reason=stop_reason,
        transcript=json.loads(transcript),
        calls=json.loads(calls),
    )

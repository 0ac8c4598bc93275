"""What the dashboard lists: pages of tickets, and samples of their texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from secondchair.warehouse.connection import Connection, one
from secondchair.warehouse.plan_cache import plan_of
from secondchair.warehouse.selection import Selection

PAGE_SIZE = 20
PREVIEW_CHARACTERS = 200
SAMPLED_TEXTS, SAMPLED_CHARACTERS = 400, 1500
WORST_FIRST = "-abs(amount), -epoch(dated), draw"
BY_ID = "SELECT ticket_key FROM tickets WHERE lower(ticket_id) = ?"


@dataclass(frozen=True, slots=True)
class Listed:
    ticket_id: str
    segment: str
    dated: datetime | None
    amount: Decimal | None
    human_decision: str
    agent_decision: str | None
    outcome: str
    reason: str | None
    preview: str


@dataclass(frozen=True)
class Listing:
    rows: list[Listed]
    total: int


def page(db: Connection, version: str, selection: Selection) -> Listing:
    """A ticket whose id is all that was searched for comes first."""
    order = WORST_FIRST
    if selection.search and (key := one(db, BY_ID, selection.search.strip().lower())):
        order = f"ticket_key <> {key:d}, {order}"
    return list_rows(db, *selection.query(version, plan_of(db, version)), order, PAGE_SIZE * (selection.page - 1))


def examples(db: Connection, version: str, selections: Sequence[Selection], number: int) -> list[list[Listed]]:
    """Of each selection. They are random, so that they are typical."""
    plan = plan_of(db, version)
    queries = (selection.query(version, plan) for selection in selections)
    return [list_rows(db, f"{source} ORDER BY draw LIMIT {number:d}", given, "draw").rows for source, given in queries]


def list_rows(db: Connection, source: str, parameters: dict[str, object], order: str, skip: int = 0) -> Listing:
    """`source` is a query with the LISTED columns."""
    db.execute(f"CREATE OR REPLACE TEMP TABLE chosen AS {source}", parameters)
    rows = db.execute(f"""
        SELECT
            t.ticket_id, c.segment, dated, c.amount, c.human_decision, agent_decision, outcome, reason,
            left(text, {PREVIEW_CHARACTERS})
        FROM (
            SELECT *, row_number() OVER () AS place
            FROM (FROM chosen ORDER BY {order} LIMIT {PAGE_SIZE} OFFSET {skip:d})
        ) c JOIN tickets t USING (ticket_key) ORDER BY place
    """).fetchall()
    return Listing([Listed(*row) for row in rows], one(db, "SELECT count() FROM chosen"))


def sample_texts(
    db: Connection, version: str, groups: Sequence[tuple[str, str, str]]
) -> dict[tuple[str, ...], list[str]]:
    """By segment and both decisions: each group's disagreements, and under "" the agreements of its slice."""
    wanted = sorted({*groups, *((segment, proposed, "") for segment, proposed, _ in groups)})
    rows = db.execute(
        f"""
        WITH wanted AS (
            SELECT unnest($1::VARCHAR[]) AS segment, unnest($2::VARCHAR[]) AS agent_decision,
                unnest($3::VARCHAR[]) AS human_decision
        ), sampled AS (
            SELECT segment, agent_decision, human_decision,
                unnest(min_by(ticket_key, draw, {SAMPLED_TEXTS})) AS ticket_key
            FROM (
                SELECT * REPLACE (if(outcome = 'agree', '', human_decision) AS human_decision)
                FROM {plan_of(db, version)} WHERE counted
            ) JOIN wanted USING (segment, agent_decision, human_decision)
            GROUP BY 1, 2, 3
        )
        SELECT s.segment, agent_decision, s.human_decision, list(left(text, {SAMPLED_CHARACTERS}))
        FROM sampled s JOIN tickets USING (ticket_key) GROUP BY ALL
        """,
        [[group[i] for group in wanted] for i in range(3)],
    ).fetchall()
    return {tuple(row[:3]): row[3] for row in rows}

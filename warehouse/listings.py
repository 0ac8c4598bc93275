"""What the dashboard lists: outcomes over time, pages of tickets, and one ticket in full."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from secondchair.readiness.cutoffs import GRID, Band
from secondchair.readiness.evidence import Counts
from secondchair.readiness.parts import Difference
from secondchair.records import Outcome, Ticket, Turn
from secondchair.records.stored_replay import TRANSCRIPT
from secondchair.warehouse import differences
from secondchair.warehouse.connection import Connection, first, one

PAGE_SIZE = 10
PREVIEW_CHARACTERS = 200
SAMPLED_TEXTS, SAMPLED_CHARACTERS = 400, 1500
PERIODS = {"day": 45, "week": 400, "month": 3000}
"""The longest span, in days, that each period is used for."""
LISTED = "ticket_key, segment, dated, amount, draw, human_decision, agent_decision, outcome, reason"
WORST_FIRST = "abs(amount) DESC NULLS LAST, dated DESC, draw"


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Counted outcomes that match all that is set."""

    outcome: Outcome | None = None
    segment: str | None = None
    decision: str | None = None
    human: str | None = None
    reason: str | None = None
    slices: tuple[tuple[str, str], ...] | None = None
    fresh: bool = False
    in_scope: bool | None = None
    """Whether a slice that is ready would decide it."""
    search: str = ""
    """In a ticket's id, text or fields."""
    page: int = 1

    def query(self, version: str) -> tuple[str, dict[str, object]]:
        columns = {"version": version, "outcome": self.outcome and self.outcome.value, "segment": self.segment}
        columns |= {"agent_decision": self.decision, "human_decision": self.human, "reason": self.reason}
        given: dict[str, object] = {column: value for column, value in columns.items() if value is not None}
        tests = ["counted", *(f"{column} = ${column}" for column in given), *["fresh"] * self.fresh]
        if self.slices is not None:
            given["slices"] = [f"{segment}\x1f{decision}" for segment, decision in self.slices]
            tests.append("list_contains($slices::VARCHAR[], segment || chr(31) || agent_decision)")
        if self.in_scope is not None:
            own = "g.version = plan.version AND g.segment = plan.segment AND g.decision = agent_decision"
            tests.append(
                f"{'NOT ' * (not self.in_scope)}EXISTS (FROM scopes g WHERE {own} AND coalesce(score, 0) >= cutoff)"
            )
        if self.search.strip():
            given["search"] = self.search.strip().lower()
            found = "contains(lower(text), $search) OR contains(lower(fields), $search) OR lower(ticket_id) = $search"
            tests.append(f"ticket_key IN (SELECT ticket_key FROM tickets WHERE {found})")
        return f"FROM plan WHERE {' AND '.join(tests)}", given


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


@dataclass(frozen=True, kw_only=True)
class TicketDetail:
    """One ticket as the team saw it, and all that the team did with it."""

    ticket: Ticket
    rationale: str
    stop_reason: str
    transcript: list[Turn]
    differences: list[Difference]
    """The parts in which the team and the person differ."""


@dataclass(frozen=True)
class Trend:
    period: str
    counts: dict[datetime, Counts]


def period(db: Connection) -> str:
    dated = "coalesce(decided_at, opened_at)"
    days = one(db, f"SELECT date_diff('day', min({dated}), max({dated})) FROM tickets") or 0
    return next((name for name, longest in PERIODS.items() if days <= longest), "year")


def trend(db: Connection, version: str) -> Trend:
    rows = db.execute(
        """
        SELECT date_trunc(?, dated)::TIMESTAMP, histogram(outcome) FROM plan
        WHERE version = ? AND counted AND dated IS NOT NULL GROUP BY 1 ORDER BY 1
        """,
        [unit := period(db), version],
    ).fetchall()
    return Trend(unit, {start: Counts(**found) for start, found in rows})


def page(db: Connection, version: str, selection: Selection) -> Listing:
    source, parameters = selection.query(version)
    return list_rows(db, f"SELECT {LISTED} {source}", parameters, WORST_FIRST, PAGE_SIZE * (selection.page - 1))


def examples(db: Connection, version: str, number: int, *, in_scope: bool) -> list[Listed]:
    """Random answers, so that they are typical of their side."""
    source, parameters = Selection(in_scope=in_scope).query(version)
    return list_rows(db, f"SELECT {LISTED} {source} AND agent_decision IS NOT NULL", parameters, "draw").rows[:number]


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


def case(db: Connection, version: str, ticket_id: str) -> TicketDetail | None:
    """Transcripts can be large, so the row is found first and only its own is read."""
    seen = first(db, "SELECT ticket_key, text, fields, segment FROM tickets WHERE ticket_id = ?", ticket_id)
    query = "SELECT rowid FROM replays WHERE version = ? AND ticket_id = ? AND repeat = 0"
    place = seen and one(db, f"{query} ORDER BY ticket_key = ? DESC, stored_at DESC", version, ticket_id, seen[0])
    if seen is None or place is None:
        return None
    query = "SELECT rationale, stop_reason, transcript, ticket_key FROM replays WHERE rowid = ?"
    rationale, stop_reason, transcript, key = db.execute(query, [place]).fetchall()[0]
    return TicketDetail(
        ticket=Ticket(ticket_id, seen[1], json.loads(seen[2]), seen[3]),
        rationale=rationale,
        stop_reason=stop_reason,
        transcript=TRANSCRIPT.validate_json(transcript),
        differences=differences.of_ticket(db, version, key),
    )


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
                SELECT * REPLACE (if(outcome = 'agree', '', human_decision) AS human_decision) FROM plan
                WHERE version = $4 AND counted
            ) JOIN wanted USING (segment, agent_decision, human_decision)
            GROUP BY 1, 2, 3
        )
        SELECT s.segment, agent_decision, s.human_decision, list(left(text, {SAMPLED_CHARACTERS}))
        FROM sampled s JOIN tickets USING (ticket_key) GROUP BY ALL
        """,
        [*([group[i] for group in wanted] for i in range(3)), version],
    ).fetchall()
    return {tuple(row[:3]): row[3] for row in rows}


def bands(db: Connection, version: str) -> list[Band]:
    """From the proposals as they were made, before any cut-off."""
    floor = " ".join(
        f"WHEN standing_decision(true, confidence, {value}::DOUBLE) THEN {value}" for value in reversed(GRID)
    )
    rows = db.execute(
        f"""
        SELECT segment, proposed, (CASE {floor} ELSE 0 END)::DOUBLE,
            count() FILTER (proposed = human_decision AND NOT part_differs), count()
        FROM plan WHERE version = ? AND counted AND proposed IS NOT NULL GROUP BY 1, 2, 3
        """,
        [version],
    ).fetchall()
    return [Band(*row) for row in rows]

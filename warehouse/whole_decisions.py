"""Reads stored replays back as whole decisions: their actions, lookups and answers, with their tickets' rows."""

import json
from collections import defaultdict
from decimal import Decimal

from secondchair.records import WholeDecision
from secondchair.records.stored_replay import TOOL_CALLS
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.plan_cache import plan_of

LAST_ANSWER = r"""
    coalesce(details::VARCHAR, list_last([
        regexp_extract(turn.text, '(?s)\{\s*".*\}')
        FOR turn IN from_json(transcript, '[{"kind": "VARCHAR", "text": "VARCHAR"}]')
        IF turn.kind = 'message' AND contains(turn.text, '"decision"')
    ]))
"""
"""A replay from before `details` was kept has its answer only in its transcript."""


def selected(*, with_answer: bool) -> str:
    """The columns that `read` takes, from replays and tickets."""
    return f"tools, {LAST_ANSWER if with_answer else 'NULL'}, source_row, amount"


def read(tools: str, answer: str | None, row: str, amount: Decimal | None) -> WholeDecision:
    try:
        keys = json.loads(answer or "{}")
    except ValueError:
        keys = {}
    return WholeDecision.of(TOOL_CALLS.validate_json(tools), keys, json.loads(row), amount)


def sample(
    db: Connection, version: str, per_slice: int, *, agreeing: bool, with_answer: bool = False
) -> dict[tuple[str, str], list[WholeDecision]]:
    """The first of each slice in hash order, where the decision matched. `agreeing` asks that every part did too."""
    rows = db.execute(
        f"""
        WITH sampled AS (
            SELECT segment AS slice_segment, agent_decision AS decision,
                unnest(min_by(ticket_key, draw, $2)) AS ticket_key
            FROM {plan_of(db, version)}
            WHERE counted AND agent_decision = human_decision AND NOT (part_differs AND $3)
            GROUP BY 1, 2
        )
        SELECT slice_segment, decision, {selected(with_answer=with_answer)}
        FROM replays JOIN sampled USING (ticket_key) JOIN tickets USING (ticket_key)
        WHERE version = $1 AND repeat = 0 AND text <> '' ORDER BY draw
        """,
        [version, per_slice, agreeing],
    ).fetchall()
    found = defaultdict(list)
    for segment, decision, *columns in rows:
        found[segment, decision].append(read(*columns))
    return dict(found)


def row_of(db: Connection, ticket_id: str) -> tuple[dict[str, str], Decimal | None]:
    """A ticket's columns and its amount."""
    row, amount = db.execute("SELECT source_row, amount FROM tickets WHERE ticket_id = ?", [ticket_id]).fetchall()[0]
    return json.loads(row), amount

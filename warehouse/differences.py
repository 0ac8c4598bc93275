"""Keeps the table of differing parts in step with the replays, the tickets and the settings."""

import json
from typing import NamedTuple

lazy import pyarrow as pa

from secondchair.config.counting import Counting
from secondchair.readiness.parts import Difference, PartResult, differences
from secondchair.warehouse import whole_decisions
from secondchair.warehouse.connection import Connection

ROWS_AT_ONCE = 10_000
COLUMNS = ("version", "ticket_key", "ticket_id", "name", "team", "person", "excess")
PART_SUMS = """
    name, count(), count() FILTER (agent_decision = human_decision),
    sum(greatest(excess, 0)) FILTER (excess IS NOT NULL),
    sum(greatest(-excess, 0)) FILTER (excess IS NOT NULL)
"""
"""What `part_result` takes."""


class StoredRules(NamedTuple):
    counting: Counting
    marks: dict[str, str]


def stored_rules(db: Connection) -> StoredRules:
    rules, marks = db.execute("SELECT rules, marks FROM counting").fetchall()[0]
    return StoredRules(Counting.model_validate_json(rules), json.loads(marks))


def add(db: Connection, replays: str) -> None:
    """`replays` names a table of them that have not been compared. The tickets are read as they now are."""
    counting, marks = stored_rules(db)
    if not counting.compares_more:
        return
    with_answer = any(part.answer for part in counting.parts.values())
    result = db.execute(f"""
        SELECT version, r.ticket_key, ticket_id, {whole_decisions.selected(with_answer=with_answer)}
        FROM {replays} r JOIN tickets USING (ticket_id) WHERE repeat = 0 AND agent_decision IS NOT NULL AND text <> ''
    """)
    found = []
    while rows := result.fetchmany(ROWS_AT_ONCE):
        for row in rows:
            for one in differences(whole_decisions.read(*row[3:]), counting, marks):
                found.append((*row[:3], one.name, one.team, one.person, one.excess))
    if found:
        types = (pa.string(), pa.uint64(), *[pa.string()] * 4, pa.float64())
        db.register("compared", pa.table(list(map(pa.array, zip(*found, strict=True), types, strict=True)), COLUMNS))
        db.execute("INSERT INTO differences BY NAME FROM compared")


def redo(db: Connection, ticket_ids: str) -> None:
    """For the tickets that a query names. A forgotten ticket cannot be compared again, so it keeps what was found."""
    chosen = f"ticket_id IN ({ticket_ids}) AND ticket_id NOT IN (SELECT ticket_id FROM forgotten)"
    db.execute(f"DELETE FROM differences WHERE {chosen}")
    add(db, f"(FROM replays WHERE {chosen})")


def of_ticket(db: Connection, version: str, ticket_key: int) -> list[Difference]:
    query = "SELECT name, team, person, excess FROM differences WHERE version = ? AND ticket_key = ? ORDER BY name"
    return [Difference(*row) for row in db.execute(query, [version, ticket_key]).fetchall()]


def part_result(name: str, differed: int, same: int, overpaid: float | None, underpaid: float | None) -> PartResult:
    return PartResult(name=name, differed=differed, same_decision=same, overpaid=overpaid, underpaid=underpaid)

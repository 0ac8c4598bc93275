"""What is left to replay, and what came back."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from secondchair.records import Replay, Ticket
from secondchair.warehouse.connection import Connection, now, one
from secondchair.warehouse.versions import Version

TRACE_COLUMNS = [field.name for field in fields(Replay) if field.name != "proposal"]


def pending_keys(db: Connection, version: Version, limit: int | None) -> list[int]:
    """In the planned order: batch by batch, each in hash order."""
    query = "SELECT ticket_key FROM plan WHERE version = ? AND outcome = 'pending' ORDER BY batch, draw LIMIT ?"
    return [key for (key,) in db.execute(query, [version.id, limit]).fetchall()]


def tickets(db: Connection, keys: Sequence[int]) -> dict[int, Ticket]:
    """The only query whose rows go to a team. It selects nothing that a team may not see."""
    import pyarrow as pa

    db.register("wanted", pa.table({"ticket_key": pa.array(keys, pa.uint64())}))
    rows = db.execute(
        """
        SELECT ticket_key, ticket_id, text, fields, segment, opened_at
        FROM tickets SEMI JOIN wanted USING (ticket_key)
        """
    ).fetchall()
    found = {key: Ticket(id, text, json.loads(shown), *rest) for key, id, text, shown, *rest in rows}
    return {key: found[key] for key in keys if key in found}


def start_run(db: Connection, version: Version, planned: int, flow_run_id: str | None) -> int:
    run_id = int(one(db, "SELECT coalesce(max(run_id), 0) + 1 FROM runs"))
    db.execute(
        "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, NULL)",
        [run_id, version.id, version.team, flow_run_id, planned, now()],
    )
    return run_id


def finish_run(db: Connection, run_id: int) -> None:
    db.execute("UPDATE runs SET finished_at = ? WHERE run_id = ?", [now(), run_id])


def store(db: Connection, version: Version, run_id: int, replays: Sequence[tuple[int, Replay]]) -> None:
    """Takes each replay with its ticket's key."""
    import pyarrow as pa

    proposals = [replay.proposal for _, replay in replays]
    columns: dict[str, Any] = {name: [getattr(replay, name) for _, replay in replays] for name in TRACE_COLUMNS}
    columns |= {
        "ticket_key": pa.array([key for key, _ in replays], pa.uint64()),
        "agent_decision": [proposal.decision for proposal in proposals],
        "reason": [proposal.reason and proposal.reason.value for proposal in proposals],
        "failed": [proposal.failed for proposal in proposals],
        "confidence": [proposal.confidence for proposal in proposals],
        "rationale": [proposal.rationale for proposal in proposals],
    }
    db.register("finished", pa.table(columns))
    db.execute(
        "INSERT INTO replays BY NAME SELECT *, ? AS version, ? AS run_id, ? AS stored_at FROM finished",
        [version.id, run_id, now()],
    )


def any_tickets(db: Connection) -> bool:
    return bool(one(db, "SELECT EXISTS (FROM tickets WHERE status = 'decided')"))


def human_decisions(db: Connection, keys: Sequence[int]) -> dict[str, str]:
    query = "SELECT ticket_id, human_decision FROM tickets WHERE ticket_key IN (SELECT unnest(?::UBIGINT[]))"
    return dict(db.execute(query, [keys]).fetchall())


def first_keys(db: Connection, version: Version, number: int) -> list[int]:
    """The start of the planned order, replayed or not."""
    query = "SELECT ticket_key FROM plan WHERE version = ? ORDER BY batch, draw LIMIT ?"
    return [key for (key,) in db.execute(query, [version.id, number]).fetchall()]

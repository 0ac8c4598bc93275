"""What is left to replay, and what came back."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from secondchair.records import Precedent, Replay, Ticket
from secondchair.warehouse.connection import Connection, now, one
from secondchair.warehouse.versions import Version

TRACE_COLUMNS = [field.name for field in fields(Replay) if field.name != "proposal"]
TYPED = "* REPLACE (speakers::JSON AS speakers)"
SEEN = "ticket_id, text, fields, segment, opened_at"
"""All that goes to a team."""


class Wanted(NamedTuple):
    key: int
    repeat: int
    """0 for the replay that is evidence."""


class Finished(NamedTuple):
    wanted: Wanted
    ticket_id: str
    replay: Replay


def wanted(db: Connection, version: Version, limit: int | None, repeats: int) -> list[Wanted]:
    """For at most `limit` tickets, in the planned order: batch by batch, each in hash order."""
    rows = db.execute(
        """
        WITH missing AS (
            SELECT ticket_key, batch, draw, n FROM (FROM plan WHERE version = $version) p
            CROSS JOIN range($repeats) numbers(n)
            ANTI JOIN replays r ON r.version = $version AND r.ticket_key = p.ticket_key AND r.repeat = n
        )
        SELECT ticket_key, n FROM missing
        QUALIFY $limit IS NULL OR dense_rank() OVER (ORDER BY batch, draw) <= $limit
        ORDER BY batch, draw, n
        """,
        {"version": version.id, "repeats": repeats, "limit": limit},
    ).fetchall()
    return list(map(Wanted._make, rows))


def tickets(db: Connection, keys: Sequence[int]) -> dict[int, Ticket]:
    import pyarrow as pa

    db.register("wanted", pa.table({"ticket_key": pa.array(keys, pa.uint64())}))
    rows = db.execute(f"SELECT ticket_key, {SEEN} FROM tickets SEMI JOIN wanted USING (ticket_key)").fetchall()
    return {key: _ticket(*seen) for key, *seen in rows}


def sample(db: Connection, number: int, but: Sequence[str] = ()) -> list[Precedent]:
    """The first tickets in hash order, with their decisions."""
    import pyarrow as pa

    db.register("left_out", pa.table({"ticket_id": pa.array(but, pa.string())}))
    rows = db.execute(
        f"""
        SELECT human_decision, {SEEN} FROM eligible ANTI JOIN left_out USING (ticket_id)
        ORDER BY draw LIMIT ?
        """,
        [number],
    ).fetchall()
    return [Precedent(_ticket(*seen), decision) for decision, *seen in rows]


def any_tickets(db: Connection) -> bool:
    return bool(one(db, "SELECT EXISTS (FROM eligible)"))


def store(db: Connection, version: Version, run_id: int, finished: Sequence[Finished]) -> None:
    import pyarrow as pa

    columns = replay_columns([done.replay for done in finished]) | {
        "ticket_key": pa.array([done.wanted.key for done in finished], pa.uint64()),
        "ticket_id": [done.ticket_id for done in finished],
        "repeat": [done.wanted.repeat for done in finished],
    }
    db.register("finished", pa.table(columns))
    db.execute(
        f"""
        INSERT INTO replays BY NAME SELECT {TYPED}, $1 AS version, $2 AS run_id, $3 AS stored_at
        FROM finished ANTI JOIN (FROM replays WHERE version = $1 AND run_id IS NULL) USING (ticket_key, repeat)
        """,
        [version.id, run_id, now()],
    )


def replay_columns(done: Sequence[Replay]) -> dict[str, Any]:
    proposals = [replay.proposal for replay in done]
    return {name: [getattr(replay, name) for replay in done] for name in TRACE_COLUMNS} | {
        "agent_decision": [proposal.decision for proposal in proposals],
        "reason": [proposal.reason and proposal.reason.value for proposal in proposals],
        "failed": [proposal.failed for proposal in proposals],
        "confidence": [proposal.confidence for proposal in proposals],
        "rationale": [proposal.rationale for proposal in proposals],
    }


def _ticket(ticket_id: str, text: str, shown: str, *rest: Any) -> Ticket:
    return Ticket(ticket_id, text, json.loads(shown), *rest)

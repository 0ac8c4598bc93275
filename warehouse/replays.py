"""What is left to replay, and what came back."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
lazy import pyarrow as pa

from secondchair.readiness.drift import NEWEST
from secondchair.readiness.stopping import Backlog, Keys
from secondchair.records import CachedAnswer, DecidedTicket, Replay, Ticket
from secondchair.records.stored_replay import ANSWERS, StoredReplay
from secondchair.records.ticket import paragraph_counts
from secondchair.versions.spec import TeamSpec
from secondchair.versions.version import Version
from secondchair.warehouse import differences, screens
from secondchair.warehouse.connection import Connection, now, one
from secondchair.warehouse.evidence import RECENCY
from secondchair.warehouse.plan_cache import plan_of
from secondchair.warehouse.source_columns import cell_sql
from secondchair.warehouse.versions import precedents_query

TRACE_COLUMNS = [field.name for field in fields(StoredReplay) if field.name != "proposal"]
TYPED = "* REPLACE (speakers::JSON AS speakers)"
SEEN = "ticket_id, text, fields, segment, opened_at, coalesce(opened_at, decided_at)"
"""All that goes to a team."""


class Wanted(NamedTuple):
    key: int
    repeat: int
    """0 for the replay that is evidence."""


class Finished(NamedTuple):
    wanted: Wanted
    ticket_id: str
    replay: Replay


class WantedList:
    """What is wanted, in order. Kept as arrays: a million tuples would outweigh all else in memory."""

    def __init__(self, keys: Any, repeats: Any) -> None:
        self._keys, self._repeats = keys, repeats

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Wanted]:
        return map(Wanted, map(int, self._keys), map(int, self._repeats), strict=False)


def wanted(
    db: Connection, version: Version, limit: int | None, repeats: int = 1, errors_too: bool = False
) -> WantedList:
    """For at most `limit` tickets, in the planned order: batch by batch, each in hash order."""
    rows = db.execute(
        f"""
        WITH missing AS (
            SELECT ticket_key, batch, draw, n FROM {plan_of(db, version.id)} p
            CROSS JOIN range($repeats) numbers(n)
            ANTI JOIN replays r ON r.version = $version AND r.ticket_key = p.ticket_key AND r.repeat = n
                AND NOT (r.failed AND $errors)
            WHERE p.ticket_id NOT IN (SELECT ticket_id FROM forgotten)
        )
        SELECT ticket_key, n FROM missing
        QUALIFY $limit IS NULL OR dense_rank() OVER (ORDER BY batch, draw) <= $limit
        ORDER BY batch, draw, n
        """,
        {"version": version.id, "repeats": repeats, "limit": limit, "errors": errors_too},
    ).fetchnumpy()
    return WantedList(rows["ticket_key"], rows["n"])


def tickets(db: Connection, keys: Sequence[int]) -> dict[int, Ticket]:

    db.register("wanted", pa.table({"ticket_key": pa.array(keys, pa.uint64())}))
    rows = db.execute(f"SELECT ticket_key, {SEEN} FROM tickets SEMI JOIN wanted USING (ticket_key)").fetchall()
    return {key: _ticket(*seen) for key, *seen in rows}


def for_team(db: Connection, spec: TeamSpec, found: Collection[Ticket]) -> list[Ticket]:
    """With what only some teams need."""
    if not (spec.takes_columns and len(spec.tickets.text_parts) > 1):
        return list(found)
    db.register("asked", pa.table({"ticket_id": pa.array([ticket.id for ticket in found], pa.string())}))
    cells = ", ".join(cell_sql(db, column) for column in spec.tickets.text)
    rows = db.execute(f"SELECT ticket_id, [{cells}] FROM tickets SEMI JOIN asked USING (ticket_id)").fetchall()
    counts = {ticket_id: paragraph_counts(cells) for ticket_id, cells in rows}
    return [replace(ticket, paragraphs=counts[ticket.id]) for ticket in found]


def answers(db: Connection, version: Version, ticket_ids: Sequence[str]) -> dict[str, dict[str, CachedAnswer]]:
    """By ticket: the model answers that other versions, or tries that failed, paid for."""

    db.register("asked", pa.table({"ticket_id": pa.array(ticket_ids, pa.string())}))
    query = """
        SELECT ticket_id, list(answers::VARCHAR ORDER BY stored_at) FROM replays SEMI JOIN asked USING (ticket_id)
        WHERE (version <> ? OR failed) AND repeat <= 0 AND prompt_tokens > 0 GROUP BY 1
    """
    return {
        ticket_id: {key: answer for text in stored for key, answer in ANSWERS.validate_json(text).items()}
        for ticket_id, stored in db.execute(query, [version.id]).fetchall()
    }


def backlogs(db: Connection, version: Version) -> tuple[dict[str, Backlog], Keys]:
    """All that is pending, in the planned order: the first batch by segment, and the later ones."""
    db.execute(
        f"""
        CREATE OR REPLACE TEMP TABLE waiting AS
        SELECT ticket_key, segment, batch, draw, dated IS NOT NULL AND {RECENCY} <= {NEWEST} AS is_newest
        FROM {plan_of(db, version.id)} QUALIFY outcome = 'pending'
        """
    )
    first = db.execute("SELECT ticket_key, is_newest FROM waiting WHERE batch = 0 ORDER BY segment, draw").fetchnumpy()
    sizes = db.execute("SELECT segment, count() FROM waiting WHERE batch = 0 GROUP BY 1 ORDER BY 1").fetchall()
    found, start = {}, 0
    for segment, size in sizes:
        found[segment] = Backlog(*(np.asarray(column[start : start + size]) for column in first.values()))
        start += size
    later = db.execute("SELECT ticket_key FROM waiting WHERE batch > 0 ORDER BY batch, draw").fetchnumpy()
    return found, np.asarray(later["ticket_key"])


def sample(db: Connection, number: int, unseen_by: Version | None = None) -> list[DecidedTicket]:
    """The first tickets in hash order with their decisions: none of them a precedent of that version."""
    learned, parameters = precedents_query(unseen_by) if unseen_by else ("FROM precedents LIMIT 0", {})
    if unseen_by and unseen_by.uses_text_model:
        learned, parameters = "FROM practice", {}
    rows = db.execute(
        f"""
        SELECT human_decision, {SEEN} FROM eligible ANTI JOIN ({learned}) USING (ticket_id)
        WHERE text <> '' ORDER BY draw LIMIT {number:d}
        """,
        parameters,
    ).fetchall()
    return [DecidedTicket(_ticket(*seen), decision) for decision, *seen in rows]


def to_try(db: Connection, number: int, unseen_by: Version, ticket_id: str | None) -> list[DecidedTicket]:
    """The one that is named, or else the first few: practice tickets, if the team has not learned from them."""
    if ticket_id is not None:
        chosen = "eligible WHERE ticket_id = $1 AND"
    elif not unseen_by.uses_text_model and one(db, "SELECT EXISTS (FROM practising)"):
        chosen = "practising WHERE $1 IS NULL AND"
    else:
        return sample(db, number, unseen_by)
    query = f"SELECT human_decision, {SEEN} FROM {chosen} text <> '' ORDER BY draw LIMIT {number:d}"
    return [DecidedTicket(_ticket(*seen), decision) for decision, *seen in db.execute(query, [ticket_id]).fetchall()]


def source_rows(db: Connection, number: int) -> list[tuple[dict[str, str], datetime | None]]:
    """The columns of the first tickets in hash order, and when each was decided."""
    query = f"""
        SELECT source_row, decided_at FROM tickets
        WHERE ticket_id IN (SELECT ticket_id FROM eligible WHERE text <> '' ORDER BY draw LIMIT {number:d})
    """
    return [(json.loads(cells), decided_at) for cells, decided_at in db.execute(query).fetchall()]


def any_tickets(db: Connection) -> bool:
    return bool(one(db, "SELECT EXISTS (FROM eligible)"))


def store(db: Connection, version: Version, run_id: int, finished: Sequence[Finished]) -> None:

    columns = replay_columns([StoredReplay.of(done.replay) for done in finished]) | {
        "ticket_key": pa.array([done.wanted.key for done in finished], pa.uint64()),
        "ticket_id": [done.ticket_id for done in finished],
        "repeat": [done.wanted.repeat for done in finished],
    }
    db.register("finished", pa.table(columns))
    retried = "version = ? AND failed AND (ticket_key, repeat) IN (SELECT ticket_key, repeat FROM finished)"
    db.execute(f"UPDATE replays SET repeat = -1 WHERE {retried}", [version.id])
    db.execute(
        f"""
        CREATE OR REPLACE TEMP TABLE new_replays AS SELECT {TYPED}, $1 AS version, $2 AS run_id, $3 AS stored_at
        FROM finished ANTI JOIN (FROM replays WHERE version = $1 AND run_id IS NULL) USING (ticket_key, repeat)
        """,
        [version.id, run_id, now()],
    )
    insert(db, "new_replays")


def insert(db: Connection, table: str) -> None:
    """Every replay enters through here, so that none is counted before it is compared and scored."""
    db.execute(f"INSERT INTO replays BY NAME FROM {table}")
    differences.add(db, table)
    screens.score_new(db, table)


def replay_columns(done: Sequence[StoredReplay]) -> dict[str, Any]:
    proposals = [replay.proposal for replay in done]
    return {name: [getattr(replay, name) for replay in done] for name in TRACE_COLUMNS} | {
        "agent_decision": [proposal.decision for proposal in proposals],
        "reason": [proposal.reason and proposal.reason.value for proposal in proposals],
        "failed": [proposal.failed for proposal in proposals],
        "confidence": [proposal.confidence for proposal in proposals],
        "rationale": [proposal.rationale for proposal in proposals],
        "details": pa.array([None if p.details is None else json.dumps(p.details) for p in proposals], pa.string()),
    }


def _ticket(ticket_id: str, text: str, shown: str, *rest: Any) -> Ticket:
    return Ticket(ticket_id, text, json.loads(shown), *rest)

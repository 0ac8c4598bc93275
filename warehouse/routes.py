"""What production logged."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cache, lru_cache, partial
from typing import NamedTuple

lazy import pyarrow as pa

from secondchair.gate.permit import LIFETIME, Grant
from secondchair.gate.route_log import Ended, Routed
from secondchair.names import segment_key
from secondchair.records.proposal import Proposal
from secondchair.records.replay import Replay
from secondchair.records.stored_replay import StoredReplay
from secondchair.warehouse import imports, replays
from secondchair.warehouse.connection import Connection, naive, now
from secondchair.warehouse.replays import TYPED, replay_columns

OVERDUE_DAYS = (7, 37)
FIRST_ROUTE = "row_number() OVER (PARTITION BY ticket_id ORDER BY executed DESC, code = 'audit' DESC, routed_at) = 1"
"""Of several for one ticket, which a gate that claims nothing may log."""


def offsets(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT file, max(bytes_read) FROM route_files GROUP BY 1").fetchall())


def store(db: Connection, file: str, bytes_read: int, entries: Sequence[Routed | Ended]) -> None:
    db.execute("DELETE FROM route_files WHERE file = ?", [file])
    db.execute("INSERT INTO route_files VALUES (?, ?)", [file, bytes_read])
    db.register("endings", endings_table([entry for entry in entries if isinstance(entry, Ended)]))
    db.execute("INSERT INTO route_endings FROM endings")
    if not (routed := [entry for entry in entries if isinstance(entry, Routed)]):
        return
    columns = {name: [getattr(entry, name) for entry in routed] for name in ("ticket_id", "version", "segment", "code")}
    columns |= {"state": [entry.state for entry in routed], "paid_out": [entry.paid for entry in routed]}
    columns |= {"routed_at": [naive(entry.at) for entry in routed], "executed": [entry.execute for entry in routed]}
    columns |= {"has_replay": [entry.replay is not None for entry in routed]}
    stored = [entry.replay or _only_decision(entry.decision) for entry in routed]
    db.register("logged", pa.table(columns | replay_columns(stored)))
    db.execute(f"""
        DELETE FROM routes WHERE NOT executed AND ticket_id IN (SELECT ticket_id FROM logged WHERE executed)
            AND ticket_id NOT IN (SELECT ticket_id FROM forgotten);
        INSERT INTO routes BY NAME SELECT {TYPED} FROM logged
        ANTI JOIN routes USING (ticket_id) ANTI JOIN forgotten USING (ticket_id)
        QUALIFY {FIRST_ROUTE}
    """)


def endings_table(ended: Sequence[Ended]) -> pa.Table:
    schema = pa.schema({"ticket_id": pa.string(), "ended_at": pa.timestamp("us"), "state": pa.string()})
    return pa.table(
        [[e.ticket_id for e in ended], [naive(e.at) for e in ended], [e.state for e in ended]], schema=schema
    )


@lru_cache
def _only_decision(decision: str | None) -> StoredReplay:
    return StoredReplay.of(Replay(proposal=Proposal(decision=decision)))


def place_tickets(db: Connection) -> None:
    """A ticket belongs to the segment in which it was routed, wherever people moved it afterwards."""
    _respell_segments(db)
    db.execute("""
        DELETE FROM moved;
        INSERT INTO moved SELECT ticket_id, r.segment FROM routes r JOIN tickets t USING (ticket_id)
        WHERE r.segment <> t.segment AND r.segment IN (SELECT segment FROM tickets) AND (has_replay OR code = 'audit')
    """)


def adopt(db: Connection) -> None:
    """What the team said live is that ticket's outcome, so it is not paid for again in a replay."""
    db.execute("""
        CREATE OR REPLACE TEMP TABLE adopted AS
        SELECT r.* EXCLUDE (segment, code, executed, routed_at, has_replay, state, paid_out), t.ticket_key, 0 AS repeat,
            r.routed_at AS stored_at
        FROM routes r JOIN eligible t ON t.ticket_id = r.ticket_id AND t.segment = r.segment
        ANTI JOIN replays p ON p.version = r.version AND p.ticket_id = r.ticket_id
        WHERE has_replay
    """)
    replays.insert(db, "adopted")


def _respell_segments(db: Connection) -> None:
    """Production logs a segment as its caller spelt it. Once it is spelt as the tickets have it, SQL can use `=`."""
    usual = {segment_key(segment): segment for segment in imports.segments(db)}
    for (logged,) in db.execute("SELECT DISTINCT segment FROM routes").fetchall():
        if (segment := usual.get(segment_key(logged), logged)) != logged:
            db.execute("UPDATE routes SET segment = ? WHERE segment = ?", [segment, logged])


class GrantTraffic(NamedTuple):
    """What the route log shows for a grant."""

    routed: int
    """In any slice, since the grant was last renewed."""
    executed: int
    """Of those, in its own."""
    matched: int
    """Of all that were routed since its approval, those that are in the export."""
    due: int
    """Its tickets that stayed with people as the audit, and should have been decided by now."""
    undecided: int


def traffic(db: Connection, grants: Sequence[Grant]) -> list[GrantTraffic]:
    """The log is read once for all that were approved and renewed at the same times."""
    by_times = cache(partial(_traffic_by_slice, db))
    found = []
    for grant in grants:
        routed, matched, own = by_times(naive(grant.expires_at - LIFETIME), naive(grant.approved_at))
        executed, due, undecided = own.get((grant.segment, grant.decision), (0, 0, 0))
        found.append(GrantTraffic(routed, executed, matched, due, undecided))
    return found


def _traffic_by_slice(
    db: Connection, renewed: datetime, approved: datetime
) -> tuple[int, int, dict[tuple[str, str], tuple[int, int, int]]]:
    query = """
        SELECT
            segment, agent_decision, count() FILTER (routed_at >= $renewed),
            count() FILTER (routed_at >= $approved AND status IS NOT NULL),
            count() FILTER (routed_at >= $renewed AND executed), count() FILTER (is_due),
            count() FILTER (
                is_due AND coalesce(status, '') NOT IN ('decided', 'excluded') AND ticket_id NOT IN (FROM excluded_ids)
            )
        FROM (
            SELECT *, code = 'audit' AND routed_at BETWEEN $oldest AND $newest AS is_due
            FROM routes r LEFT JOIN (SELECT ticket_id, status FROM tickets) USING (ticket_id)
        ) GROUP BY 1, 2
    """
    newest, oldest = (now() - timedelta(days) for days in OVERDUE_DAYS)
    rows = db.execute(query, {"renewed": renewed, "approved": approved, "oldest": oldest, "newest": newest}).fetchall()
    return sum(row[2] for row in rows), sum(row[3] for row in rows), {row[:2]: row[4:] for row in rows}

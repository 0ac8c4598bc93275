"""What production logged."""

from collections.abc import Sequence

lazy import pyarrow as pa

from secondchair.gate.permit import LIFETIME, Grant
from secondchair.gate.route_log import Routed
from secondchair.names import segment_key
from secondchair.warehouse import imports, replays
from secondchair.warehouse.connection import Connection, naive, one
from secondchair.warehouse.replays import TYPED, replay_columns

ENOUGH_TO_MATCH = 50


def offsets(db: Connection) -> dict[str, int]:
    return dict(db.execute("SELECT file, max(bytes_read) FROM route_files GROUP BY 1").fetchall())


def store(db: Connection, file: str, bytes_read: int, routed: Sequence[Routed]) -> None:

    db.execute("DELETE FROM route_files WHERE file = ?", [file])
    db.execute("INSERT INTO route_files VALUES (?, ?)", [file, bytes_read])
    if not routed:
        return
    columns = {name: [getattr(entry, name) for entry in routed] for name in ("ticket_id", "version", "segment", "code")}
    columns |= {"routed_at": [naive(entry.at) for entry in routed], "executed": [entry.execute for entry in routed]}
    db.register("logged", pa.table(columns | replay_columns([entry.replay for entry in routed])))
    db.execute(f"""
        INSERT INTO routes BY NAME SELECT {TYPED} FROM logged
        ANTI JOIN routes USING (ticket_id) ANTI JOIN forgotten USING (ticket_id)
        QUALIFY row_number() OVER (PARTITION BY ticket_id ORDER BY executed DESC, routed_at) = 1
    """)


def adopt(db: Connection) -> None:
    """What the team said live is that ticket's outcome, so it is not paid for again in a replay."""
    _respell_segments(db)
    db.execute("""
        CREATE OR REPLACE TEMP TABLE adopted AS
        SELECT r.* EXCLUDE (segment, code, executed, routed_at), t.ticket_key, 0 AS repeat, r.routed_at AS stored_at
        FROM routes r JOIN eligible t ON t.ticket_id = r.ticket_id AND t.segment = r.segment
        ANTI JOIN replays p ON p.version = r.version AND p.ticket_id = r.ticket_id
    """)
    replays.insert(db, "adopted")


def _respell_segments(db: Connection) -> None:
    """Production logs a segment as its caller spelt it. Once it is spelt as the tickets have it, SQL can use `=`."""
    usual = {segment_key(segment): segment for segment in imports.segments(db)}
    for (logged,) in db.execute("SELECT DISTINCT segment FROM routes").fetchall():
        if (segment := usual.get(segment_key(logged), logged)) != logged:
            db.execute("UPDATE routes SET segment = ? WHERE segment = ?", [segment, logged])


def show_no_traffic(db: Connection, grant: Grant) -> bool:
    """Whether the log has routes, and none was executed in this slice. Production may be routing with no log at all."""
    query = """
        SELECT bool_and(NOT (executed AND segment = ? AND agent_decision = ?))
        FROM routes WHERE routed_at >= ?
    """
    return bool(one(db, query, grant.segment, grant.decision, naive(grant.expires_at - LIFETIME)))


def none_match(db: Connection, grant: Grant) -> bool:
    """Both production and the export have new tickets, but none in common."""
    routed = one(db, "SELECT count() FROM routes WHERE routed_at >= ?", naive(grant.approved_at))
    query = (
        "SELECT count(), count(r.ticket_id) FROM tickets LEFT JOIN routes r USING (ticket_id) WHERE first_import > ?"
    )
    imported, matched = db.execute(query, [grant.approved_import]).fetchall()[0]
    return bool(min(routed, imported) >= ENOUGH_TO_MATCH and not matched)

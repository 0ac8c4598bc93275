"""When each slice was live, and so which tickets are no longer a person's blind decision."""

from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from secondchair.gate.permit import Grant
from secondchair.warehouse import imports
from secondchair.warehouse.connection import Connection, naive, now, one
from secondchair.warehouse.plan_cache import plan_of

LOT = "('0x' || left(md5('lot:' || t.ticket_id), 8))::UBIGINT / 4294967296"
"""`permit.lot`, in SQL."""
OF_SLICE = "segment = ? AND decision = ?"


ENOUGH_TO_MATCH = 50
NUMERIC_ID = r"if(regexp_full_match(ticket_id, '\d{1,30}(\.0+)?'), ticket_id::DECIMAL(38, 0), NULL)"


def followed(db: Connection) -> tuple[set[str], bool]:
    """The permit log's entries that have been applied, and whether all of release 0.1.0's have been too."""
    ids = {name for (name,) in db.execute("FROM permit_events").fetchall()}
    return ids - {None}, None in ids


def mark_followed(db: Connection, entry_id: str) -> None:
    db.execute("INSERT INTO permit_events VALUES (?)", [entry_id])


def predates_warehouse(db: Connection, grant: Grant) -> bool:
    """Whether it was approved on the evidence of another warehouse file, whose imports this one cannot count from."""
    query = "SELECT imported_at < ? + INTERVAL 1 SECOND FROM imports WHERE import_id = ?"
    return not one(db, query, naive(grant.approved_at), grant.approved_import)


def begin(db: Connection, version: str, grant: Grant, *, by_id: bool) -> None:
    """Without ids, no ticket in a live segment can be told to be a person's."""
    place, approved = [grant.segment, grant.decision], naive(grant.approved_at)
    db.execute(f"UPDATE exposures SET until = least(until, ?) WHERE {OF_SLICE}", [approved, *place])
    after, since = grant.approved_import, None
    if predates_warehouse(db, grant):
        newest = grant.evidence.newest_ticket
        after, since = -1, newest and min(naive(newest), approved - timedelta(days=1))
    row = [*place, grant.share if by_id else 1, after, naive(grant.expires_at), grant.approved_import, since]
    db.execute("INSERT INTO exposures VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    db.execute(f"DELETE FROM alarms WHERE version = ? AND {OF_SLICE}", [version, *place])


def set_end(db: Connection, grant: Grant, moment: datetime) -> None:
    query = f"UPDATE exposures SET until = ? WHERE {OF_SLICE} AND approved_import = ? AND share IN (?, 1)"
    db.execute(query, [naive(moment), grant.segment, grant.decision, grant.approved_import, grant.share])


def mark_unblind(db: Connection) -> None:
    """Leaves out all of a live share, not only what was executed, and what the log shows was executed besides.

    So it holds with no log at all, and what is left is a fair sample of its segment: had only executed
    tickets been dropped, those that the team was unsure of would swell the UNKNOWN rate.
    A day's slack covers a date with no time or zone.
    """
    db.execute(f"""
        INSERT INTO unblind
        SELECT t.ticket_id FROM tickets t JOIN exposures e ON t.first_import > e.after_import
        LEFT JOIN moved m ON m.ticket_id = t.ticket_id
        LEFT JOIN imports before ON before.import_id = t.first_import - 1
        WHERE ({LOT} < e.share OR {_ids_never_match(db)}) AND e.segment IN (coalesce(m.segment, t.segment), 'all')
            AND (coalesce(t.opened_at, t.decided_at, before.imported_at) > e.until + INTERVAL 1 DAY) IS NOT true
            AND (coalesce(t.decided_at, t.opened_at) <= e.since) IS NOT true
        UNION SELECT ticket_id FROM routes WHERE executed
        UNION SELECT ticket_id FROM tickets
        WHERE EXISTS (FROM routes WHERE executed) AND {NUMERIC_ID} IN (SELECT {NUMERIC_ID} FROM routes WHERE executed)
        EXCEPT SELECT ticket_id FROM unblind
    """)


def _ids_never_match(db: Connection) -> bool:
    """If production uses other ids than the export, any ticket of a live segment may be one that the team decided."""
    if one(db, "SELECT count() FROM routes WHERE executed") < ENOUGH_TO_MATCH:
        return False
    return not one(db, "SELECT EXISTS (FROM routes SEMI JOIN tickets USING (ticket_id))")


def audited(db: Connection, version: str, groups: Sequence[Sequence[Grant]]) -> list[NDArray[np.bool_]]:
    """For each group of grants: whether people agreed, on each ticket in their scopes since approval, oldest first."""
    granted = [
        (number, g.segment, g.decision, g.approved_import, g.scope.cutoff if g.scope else 0.0)
        for number, grants in enumerate(groups)
        for g in grants
    ]
    columns = db.execute(
        f"""
        WITH granted AS (
            SELECT unnest($2) AS number, unnest($3) AS segment, unnest($4) AS decision, unnest($5) AS after_import,
                unnest($6) AS cutoff
        ), said AS (
            SELECT
                p.segment, dated, batch, draw, first_import, is_later_copy, score, code,
                -- What the caller's own team proposed, where that is all that production logged.
                if(NOT has_replay AND code = 'audit', r.agent_decision, p.agent_decision) AS decision,
                decision = human_decision AND NOT (part_differs AND decision = p.proposed) AS agreed
            FROM {plan_of(db, version)} p LEFT JOIN (FROM routes WHERE version = $1) r USING (ticket_id)
            WHERE first_import > list_min($5)
        )
        SELECT number, agreed IS true AS agreed FROM said JOIN granted USING (segment, decision)
        WHERE first_import > after_import AND NOT (is_later_copy AND said.agreed)
            AND CASE code WHEN 'audit' THEN true WHEN 'out_of_scope' THEN false ELSE coalesce(score, 1) >= cutoff END
        ORDER BY number, dated, batch, draw
        """,
        [version, *map(list, zip(*granted, strict=True))],
    ).fetchnumpy()
    return np.split(np.asarray(columns["agreed"], bool), np.searchsorted(columns["number"], range(1, len(groups))))


def latch(db: Connection, version: str, grant: Grant, why: str, *, on_all_stored: bool) -> None:
    """`on_all_stored` is for a new warehouse, whose first import holds the tickets from before the alarm too."""
    after = max(imports.latest_id(db), int(on_all_stored))
    db.execute(
        "INSERT INTO alarms VALUES (?, ?, ?, ?, ?, ?)", [version, grant.segment, grant.decision, after, now(), why]
    )


def alarm(db: Connection, version: str, grant: Grant) -> str | None:
    """Why the audit revoked this slice, if nobody has approved it since."""
    query = f"SELECT reason FROM alarms WHERE version = ? AND {OF_SLICE}"
    reason: str | None = one(db, query, version, grant.segment, grant.decision)
    return reason


def alarms(db: Connection, version: str) -> list[tuple[str, str, int]]:
    """Each slice that the audit revoked and nobody has approved again, with the latest import at that time."""
    query = "SELECT segment, decision, max(after_import) FROM alarms WHERE version = ? GROUP BY ALL"
    return db.execute(query, [version]).fetchall()

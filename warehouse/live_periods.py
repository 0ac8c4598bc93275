"""When each slice was live, and so which tickets are no longer a person's blind decision."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from secondchair.gate.permit import Grant
from secondchair.readiness.evidence import Answers, Second
from secondchair.warehouse import imports
from secondchair.warehouse.connection import Connection, naive, now

LOT = "('0x' || left(md5('lot:' || t.ticket_id), 8))::UBIGINT / 4294967296"
"""`permit.lot`, in SQL."""
OF_SLICE = "segment = ? AND decision = ?"


def begin(db: Connection, version: str, grants: Sequence[Grant], *, by_id: bool) -> None:
    """Without ids, no ticket in a live segment can be told to be a person's."""
    end(db, grants)
    for grant in grants:
        db.execute(
            "INSERT INTO exposures VALUES (?, ?, ?, ?, ?)",
            [
                grant.segment,
                grant.decision,
                grant.share if by_id else 1,
                grant.approved_import,
                naive(grant.expires_at),
            ],
        )
        db.execute(f"DELETE FROM alarms WHERE version = ? AND {OF_SLICE}", [version, grant.segment, grant.decision])


def extend(db: Connection, grants: Sequence[Grant]) -> None:
    for grant in grants:
        _until(db, grant, naive(grant.expires_at))


def end(db: Connection, grants: Sequence[Grant]) -> None:
    for grant in grants:
        _until(db, grant, now())


def _until(db: Connection, grant: Grant, moment: datetime) -> None:
    query = f"UPDATE exposures SET until = ? WHERE {OF_SLICE} AND until > ?"
    db.execute(query, [moment, grant.segment, grant.decision, now()])


def mark_unblind(db: Connection) -> None:
    """Leaves out all of a live share, not only what was executed, and what the log shows was executed besides.

    So it holds with no log at all, and what is left is a fair sample of its segment: had only executed
    tickets been dropped, those that the team was unsure of would swell the UNKNOWN rate.
    A day's slack covers a date with no time or zone.
    """
    db.execute(f"""
        INSERT INTO unblind
        SELECT t.ticket_id FROM tickets t JOIN exposures e ON t.first_import > e.after_import
        LEFT JOIN imports before ON before.import_id = t.first_import - 1
        WHERE {LOT} < e.share AND (t.segment = e.segment OR e.segment = 'all')
            AND coalesce(t.opened_at, t.decided_at, before.imported_at) <= e.until + INTERVAL 1 DAY
        UNION SELECT ticket_id FROM routes WHERE executed
        EXCEPT SELECT ticket_id FROM unblind
    """)


def audited(db: Connection, version: str, grant: Grant) -> NDArray[np.bool_]:
    """Whether people agreed, on each of the slice's tickets since its approval, oldest first. No copy is a hit."""
    rows = db.execute(
        """
        SELECT outcome = 'agree' FROM plan
        WHERE version = ? AND segment = ? AND agent_decision = ? AND first_import > ?
            AND NOT (is_later_copy AND outcome = 'agree')
        ORDER BY dated, batch, draw
        """,
        [version, grant.segment, grant.decision, grant.approved_import],
    ).fetchall()
    return np.array([agreed for (agreed,) in rows], bool)


def latch(db: Connection, version: str, revoked: Sequence[tuple[Grant, str]]) -> None:
    for grant, why in revoked:
        row = [version, grant.segment, grant.decision, imports.latest_id(db), now(), why]
        db.execute("INSERT INTO alarms VALUES (?, ?, ?, ?, ?, ?)", row)


def since_alarms(db: Connection, version: str) -> dict[tuple[str, str], Answers]:
    """For each slice that the audit revoked and nobody has approved again, its tickets from after that."""
    found = {}
    query = "SELECT segment, decision, after_import FROM alarms WHERE version = ?"
    for segment, decision, after in db.execute(query, [version]).fetchall():
        rows = db.execute(
            """
            SELECT outcome = 'agree', second, count() FROM plan
            WHERE version = ? AND segment = ? AND agent_decision = ? AND first_import > ? AND counted
                AND NOT is_later_copy
            GROUP BY ALL
            """,
            [version, segment, decision, after],
        ).fetchall()
        found[segment, decision] = Counter({(agreed, Second(second)): n for agreed, second, n in rows})
    return found

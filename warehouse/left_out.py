"""The imported tickets that are no evidence for a version, each with the reason."""

from enum import StrEnum

from secondchair.warehouse.connection import Connection
from secondchair.warehouse.plan_cache import cached


class LeftOut(StrEnum):
    PRACTICE = "practice"
    PRECEDENT = "precedent"
    BEFORE_SINCE = "before_since"
    EXCLUDED = "excluded"
    REOPENED = "reopened"
    SET_ASIDE = "set_aside"
    LIVE_SHARE = "live_share"
    COPY = "copy"
    FORGOTTEN = "forgotten"


# The other side of the views `eligible` and `plan`.
WHY = f"""
    CASE
        WHEN status <> 'decided' THEN status
        WHEN ticket_id IN (FROM unblind) THEN '{LeftOut.LIVE_SHARE}'
        WHEN draw IN (SELECT draw FROM copies WHERE is_reexport) THEN '{LeftOut.COPY}'
        WHEN coalesce(decided_at, opened_at) < (SELECT since FROM counting) THEN '{LeftOut.BEFORE_SINCE}'
        WHEN ticket_id IN (SELECT ticket_id FROM practice) THEN '{LeftOut.PRACTICE}'
        WHEN ticket_id IN (SELECT ticket_id FROM precedents WHERE version = $version) THEN '{LeftOut.PRECEDENT}'
        WHEN ticket_key IN (
            SELECT ticket_key FROM tickets SEMI JOIN forgotten USING (ticket_id)
            ANTI JOIN (FROM replays WHERE version = $version AND repeat = 0) USING (ticket_key)
        ) THEN '{LeftOut.FORGOTTEN}'
    END
"""


def counts(db: Connection, version: str) -> dict[LeftOut, int]:
    """The largest first."""
    query = f"SELECT {WHY} AS why, count() AS tickets FROM tickets WHERE why IS NOT NULL GROUP BY 1"
    rows = db.execute(f"FROM {cached(db, version, 'left-out', query)} ORDER BY tickets DESC").fetchall()
    return {LeftOut(why): tickets for why, tickets in rows}

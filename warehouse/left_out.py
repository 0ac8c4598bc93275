"""The imported tickets that are no evidence for a version, each with the reason."""

from enum import StrEnum

from secondchair.warehouse.connection import Connection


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
        WHEN ticket_id IN (
            SELECT ticket_id FROM forgotten EXCEPT SELECT ticket_id FROM replays SEMI JOIN forgotten USING (ticket_id)
            WHERE version = $version AND repeat = 0
        ) THEN '{LeftOut.FORGOTTEN}'
    END
"""


def counts(db: Connection, version: str) -> dict[LeftOut, int]:
    """The largest first."""
    query = f"SELECT {WHY} AS why, count() FROM tickets WHERE why IS NOT NULL GROUP BY 1 ORDER BY 2 DESC"
    return {LeftOut(why): tickets for why, tickets in db.execute(query, {"version": version}).fetchall()}

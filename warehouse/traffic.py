"""What production did: from the routes that were imported, and from those that are still only in its log."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

lazy import pyarrow as pa

from secondchair.gate.route_log import Ended, Routed
from secondchair.names import slice_key
from secondchair.warehouse.connection import Connection, naive
from secondchair.warehouse.routes import FIRST_ROUTE, endings_table

PAGE_SIZE = 25
EXECUTED, UNFINISHED, STOPPED = "execute", "unfinished", "stopped"
COLUMNS = "routed_at, ticket_id, version, segment, agent_decision, executed, code, state, paid_out"
RESULTS = f"""
    WITH logged AS (
        FROM (
            SELECT {COLUMNS} FROM routes ANTI JOIN (FROM new_routes WHERE executed) USING (ticket_id)
            UNION ALL BY NAME FROM (
                FROM new_routes WHERE executed OR ticket_id NOT IN (
                    SELECT ticket_id FROM routes SEMI JOIN new_routes USING (ticket_id)
                ) QUALIFY {FIRST_ROUTE}
            )
        ) WHERE routed_at >= $since AND routed_at <= $until
    ), ended AS (
        SELECT ticket_id, arg_max(state, (ended_at, state <> 'done')) AS ending
        FROM (FROM route_endings UNION ALL FROM new_endings) WHERE ended_at >= $since GROUP BY 1
    )
    SELECT routed_at, ticket_id, version, segment, if(executed, agent_decision, NULL) AS agent_decision, CASE
        WHEN NOT executed THEN code
        WHEN coalesce(ending, state, 'done') IN ('done', 'undelivered') THEN '{EXECUTED}'
        WHEN ending = 'stopped' THEN '{STOPPED}'
        ELSE '{UNFINISHED}'
    END AS result, if(result = '{EXECUTED}', paid_out, NULL) AS paid
    FROM logged LEFT JOIN ended USING (ticket_id)
"""


@dataclass(frozen=True, kw_only=True)
class RouteSelection:
    """Routes that match all that is set."""

    since: datetime = datetime.min
    until: datetime = datetime.max
    result: str | None = None
    """A route's code; or for one that was to be executed and was not, "stopped" or "unfinished"."""
    to_people: bool = False
    segment: str | None = None
    decision: str | None = None
    """Only together with the segment."""
    page: int = 0
    """From 1. With 0 they are only counted."""


class RouteCount(NamedTuple):
    result: str
    tickets: int
    paid: float | None


class ListedRoute(NamedTuple):
    at: datetime
    ticket_id: str
    version: str
    segment: str
    decision: str | None
    """None if it went to a person, whose decision must stay blind."""
    result: str
    paid: float | None


class Traffic:
    def __init__(self, db: Connection, unimported: Sequence[Routed | Ended], selection: RouteSelection) -> None:
        self._db, self._page = db, selection.page
        db.register("new_routes", _routes_table([entry for entry in unimported if isinstance(entry, Routed)]))
        db.register("new_endings", endings_table([entry for entry in unimported if isinstance(entry, Ended)]))
        tests = [
            "result = coalesce($result, result)",
            *[f"result NOT IN ('{EXECUTED}', '{UNFINISHED}')"] * selection.to_people,
        ]
        self._period = {"since": selection.since, "until": selection.until}
        self._given: dict[str, object] = {**self._period, "result": selection.result}
        if selection.segment is not None:
            tests.append("list_contains($slices::VARCHAR[], segment || chr(31) || agent_decision)")
            self._given["slices"] = self._spellings(selection.segment, selection.decision or "")
        self._chosen = f"FROM ({RESULTS}) WHERE {' AND '.join(tests)}"

    def _spellings(self, segment: str, decision: str) -> list[str]:
        """Production logs a slice as its caller spelt it."""
        logged = self._db.execute(f"SELECT DISTINCT segment, agent_decision FROM ({RESULTS})", self._period).fetchall()
        return [f"{s}\x1f{d}" for s, d in logged if slice_key(s, d or "") == slice_key(segment, decision)]

    def counts(self) -> list[RouteCount]:
        """The commonest result first."""
        query = f"SELECT result, count(), sum(paid) {self._chosen} GROUP BY 1 ORDER BY 2 DESC, 1"
        return list(map(RouteCount._make, self._db.execute(query, self._given).fetchall()))

    def page(self) -> list[ListedRoute]:
        """Newest first."""
        skip = PAGE_SIZE * (self._page - 1)
        query = f"{self._chosen} ORDER BY routed_at DESC, ticket_id LIMIT {PAGE_SIZE} OFFSET {skip:d}"
        return list(map(ListedRoute._make, self._db.execute(query, self._given).fetchall()))


def _routes_table(routed: Sequence[Routed]) -> pa.Table:
    rows = [
        (naive(r.at), r.ticket_id, r.version, r.segment, r.decision, r.execute, r.code, r.state, r.paid) for r in routed
    ]
    types = (pa.timestamp("us"), *[pa.string()] * 4, pa.bool_(), pa.string(), pa.string(), pa.float64())
    return pa.table([pa.array([row[i] for row in rows], kind) for i, kind in enumerate(types)], COLUMNS.split(", "))

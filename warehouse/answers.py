"""Each answer of a version, by slice and in date order: what the criteria on days and on drift are judged from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from secondchair.readiness.evidence import UNDATED, ByDay, InDateOrder, Second
from secondchair.readiness.ladder import RUNGS
from secondchair.warehouse.connection import Connection

DAY = f"coalesce(dated::DATE - DATE '1970-01-01', {UNDATED})::INTEGER"
PLACE = f"""
    coalesce(epoch(dated), 0)::BIGINT * {InDateOrder.SECOND} + (draw >> 39)::BIGINT * 16 + (outcome = 'agree')::BIGINT
"""
"""As `InDateOrder` has it, without the rung."""
NOT_INDEPENDENT = """
    SELECT draw FROM copies WHERE NOT is_first OR content IN (
        SELECT content FROM tickets SEMI JOIN copies USING (content)
        SEMI JOIN (SELECT ticket_id FROM practice UNION ALL SELECT ticket_id FROM precedents WHERE version = ?)
            USING (ticket_id)
    )
"""
"""A copy of a precedent or a practice ticket counts for nothing: its answer was known."""


class SliceAnswers:
    """The counted ones, and those among their segment's newest tickets. What no ladder changes is worked out once."""

    def __init__(self, *columns: NDArray[Any]) -> None:
        """As `by_slice` selects them."""
        order = np.argsort(columns[0])
        places, days, self._scores, seconds, is_independent = (column[order] for column in columns)
        self._is_dated, starts_day = days != UNDATED, np.append(True, days[1:] != days[:-1])
        self._places, self._days = places[self._is_dated], days[starts_day]
        self._shape = len(self._days), 2, len(Second), RUNGS
        self._cells = np.ravel_multi_index((np.cumsum(starts_day) - 1, places & 1, seconds, 0), self._shape)
        self._weights = is_independent.astype(float)

    def on_ladder(self, cutoffs: Sequence[float]) -> tuple[InDateOrder | None, ByDay]:
        rungs = np.zeros(len(self._scores), np.int8)
        for cutoff in cutoffs:
            rungs += self._scores >= cutoff
        tickets = np.bincount(self._cells + rungs, self._weights)
        day, agreed, second, rung = np.unravel_index(cells := np.flatnonzero(tickets), self._shape)
        by_day = ByDay(self._days[day], agreed == 1, second, tickets[cells].astype(int), rung)
        return InDateOrder(self._places + 2 * rungs[self._is_dated]) if len(self._places) else None, by_day


def by_slice(db: Connection, version: str, chosen: str) -> dict[tuple[str, str], SliceAnswers]:
    """Of the rows of `scored` that the SQL `chosen` selects."""
    columns = db.execute(
        f"""
        SELECT segment, agent_decision, list({PLACE}), list({DAY}), list(coalesce(score, -1)), list(second),
            list(counted AND draw NOT IN ({NOT_INDEPENDENT}))
        FROM scored WHERE {chosen} AND agent_decision IS NOT NULL AND (counted OR draw IN (SELECT draw FROM newest))
        GROUP BY ALL
        """,
        [version],
    ).fetchnumpy()
    rows = zip(*columns.values(), strict=True)
    return {(segment, decision): SliceAnswers(*map(np.asarray, lists)) for segment, decision, *lists in rows}

"""Each answer of a version, by slice and in date order: what the criteria on days and on drift are judged from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from secondchair.readiness.evidence import UNDATED, ByDay, InDateOrder
from secondchair.warehouse.connection import Connection

DAY = f"coalesce(dated::DATE - DATE '1970-01-01', {UNDATED})::INTEGER"
PLACE = f"""
    coalesce(epoch(dated), 0)::BIGINT * {InDateOrder.SECOND} + (draw >> 39)::BIGINT * 16 + (outcome = 'agree')::BIGINT
"""
NOT_INDEPENDENT = """
    SELECT draw FROM copies WHERE NOT is_first OR content IN (
        SELECT content FROM tickets SEMI JOIN copies USING (content)
        SEMI JOIN (SELECT ticket_id FROM practice UNION ALL SELECT ticket_id FROM precedents WHERE version = ?)
            USING (ticket_id)
    )
"""
"""A copy of a precedent or a practice ticket counts for nothing: its answer was known."""


class SliceAnswers(NamedTuple):
    """The counted ones, and those among their segment's newest tickets."""

    places: NDArray[np.int64]
    """As `InDateOrder` has them, without their rung."""
    days: NDArray[np.int32]
    scores: NDArray[np.float64]
    seconds: NDArray[np.int8]
    is_independent: NDArray[np.bool_]

    def on_ladder(self, cutoffs: Sequence[float]) -> tuple[InDateOrder | None, ByDay]:
        rungs = np.zeros_like(self.seconds)
        for cutoff in cutoffs:
            rungs += self.scores >= cutoff
        dated, kept = (self.places + 2 * rungs)[self.days != UNDATED], self.is_independent
        days = self.days[kept]
        by_day = ByDay(days, (self.places & 1 == 1)[kept], self.seconds[kept], np.ones_like(days), rungs[kept])
        return InDateOrder(dated) if len(dated) else None, by_day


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
    found = {}
    for segment, decision, *lists in zip(*columns.values(), strict=True):
        order = np.argsort(np.asarray(lists[0]))
        found[segment, decision] = SliceAnswers(*(np.asarray(column)[order] for column in lists))
    return found

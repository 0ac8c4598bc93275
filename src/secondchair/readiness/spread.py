"""The Spread criterion. The test takes tickets to be independent, which copies, floods and bad days are not."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from secondchair.formatting import count
from secondchair.readiness.bars import Bar
from secondchair.readiness.criteria import GO, OPEN, Check, Criterion
from secondchair.readiness.evidence import UNDATED, ByDay, Second

BUSIEST = 5
"""No day counts for more than this one in order of size. The rules on days are waived if min_days is less."""
QUIET_DAY = 10
"""An incident can outlast five days, so nor does a day count for more than the median day, or this if it is more."""
SCORES = (-1, 0, 1)

type Table = NDArray[np.float64]
"""Tickets, with a row for each day and a column for each of SCORES."""


def spread(by_day: ByDay, answered: int, bar: Bar, min_days: int, level: float) -> Criterion:
    """For a slice whose consistency is proved on all of its `answered` tickets."""
    table, causes = _table(by_day, bar), []
    if copies := answered - int(by_day.tickets.sum()):
        causes.append(f"{count(copies, 'ticket is a copy', 'tickets are copies')} of others")
    if min_days >= BUSIEST and (by_day.day != UNDATED).any():
        if len(table) < BUSIEST:
            return Criterion(
                Check.SPREAD, OPEN, f"Its tickets fall on {count(len(table), 'day')}; {BUSIEST} are needed."
            )
        capped = _capped(table)
        if over := round(table.sum() - capped.sum()):
            causes.append(f"its busiest days hold {count(over, 'ticket')} more than a day may count for")
        if (factor := _dispersion(capped)) > 1.05:
            causes.append(f"good and bad days differ {factor:.1f} times as much as chance would make them")
        table = capped / max(factor, 1)
    if bar.is_cleared(dict(zip(SCORES, table.sum(axis=0).tolist(), strict=True)), level):
        return Criterion(Check.SPREAD, GO, "The proof does not rest on copies, or on a few days.")
    worth = f"They are worth about {count(round(table.sum()), 'independent one')}, which is too few for the proof"
    why = "; ".join(causes) or "its days differ a little more than chance would make them"
    return Criterion(
        Check.SPREAD, OPEN, f"Its answers are not independent: {why}. {worth}. Tickets from more days help."
    )


def _table(by_day: ByDay, bar: Bar) -> Table:
    """The tickets with no date, among others that have one, are taken as one day."""
    days, rows = np.unique(by_day.day, return_inverse=True)
    kinds = list(product((False, True), Second))
    cells = rows * len(kinds) + by_day.agreed * len(Second) + by_day.second
    by_kind = np.bincount(cells, by_day.tickets, len(days) * len(kinds)).reshape(-1, len(kinds))
    table: Table = by_kind @ np.array([[bar.score(*kind) == score for score in SCORES] for kind in kinds], float)
    return table[table.any(axis=1)]


def _capped(table: Table) -> Table:
    """A busier day is scaled down, which keeps its rate."""
    sizes = table.sum(axis=1)
    cap = min(np.sort(sizes)[-BUSIEST], max(np.median(sizes), QUIET_DAY))
    return np.asarray(table * np.minimum(1, cap / sizes)[:, None])


def _dispersion(table: Table) -> float:
    """Pearson's χ²/df: how much the days' mean scores vary, against what chance would give."""
    scores, sizes = np.array(SCORES), table.sum(axis=1)
    shares = table.sum(axis=0) / table.sum()
    mean = shares @ scores
    variance = shares @ (scores - mean) ** 2
    if variance < 1e-12:
        return 0.0
    return float((((table @ scores) - sizes * mean) ** 2 / (sizes * variance)).sum() / (len(table) - 1))

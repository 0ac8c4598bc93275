"""Evidence for simulations, made without a warehouse."""

from collections import defaultdict

import numpy as np

from secondchair.readiness.evidence import ByDay, Evidence
from secondchair.records import Outcome


def evenly_spread(tallies):
    """As if every slice's agreements and misses were shared equally among ten days."""
    entries = defaultdict(list)
    for tally in tallies:
        if tally.proposed:
            row = (tally.outcome is Outcome.AGREE, tally.second)
            shares = [(day, *row, (tally.tickets + day) // 10, tally.rung) for day in range(10)]
            entries[tally.segment, tally.proposed] += [share for share in shares if share[3]]
    return Evidence(
        tallies=tuple(tallies), by_day={key: ByDay(*np.array(rows).T) for key, rows in entries.items() if rows}
    )

"""Evidence for simulations, made without a warehouse."""

from collections import defaultdict

from secondchair.readiness.evidence import ByDay, Evidence
from secondchair.records import Outcome


def evenly_spread(tallies):
    """As if every slice's agreements and misses were shared equally among ten days."""
    entries = defaultdict(list)
    for tally in tallies:
        if tally.proposed:
            row = (tally.outcome is Outcome.AGREE, tally.second)
            entries[tally.segment, tally.proposed] += [(day, *row, (tally.tickets + day) // 10) for day in range(10)]
    by_day = {key: ByDay(*zip(*(row for row in rows if row[-1]), strict=True)) for key, rows in entries.items()}
    return Evidence(tallies=tuple(tallies), by_day=by_day)

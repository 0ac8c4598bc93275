"""Evidence for simulations, made without a warehouse."""

from collections import defaultdict

from secondchair.readiness.evidence import DayCount, Evidence
from secondchair.records import Outcome


def evenly_spread(tallies):
    """As if every slice's agreements and misses were shared equally among ten days."""
    entries = defaultdict(list)
    for tally in tallies:
        if tally.proposed:
            row = (tally.outcome is Outcome.AGREE, tally.second)
            shares = [DayCount(day, *row, (tally.tickets + day) // 10, tally.rung) for day in range(10)]
            entries[tally.segment, tally.proposed] += [share for share in shares if share.tickets]
    return Evidence(tallies=tuple(tallies), by_day=entries)

"""The daily limits that a grant gets unless its signer sets others."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from secondchair.gate.limits import DailyLimits

FEWEST_EXECUTIONS = 10
CHANCE = 5
"""Standard deviations. A share is a random draw, so twice a small number is soon passed by chance alone."""


class Volume(NamedTuple):
    """Of a slice's busiest day, had every ticket been replayed."""

    tickets: float
    amount: float
    largest: float
    """Of any one ticket, on any day."""


def default_limits(busiest: Volume, stakes: Sequence[float], share: float) -> DailyLimits:
    """`stakes` is what was at stake on a sample of the slice's tickets, which counts the team's own sums too."""
    usual = busiest.tickets * share
    executions = math.ceil(max(FEWEST_EXECUTIONS, 2 * usual, usual + CHANCE * math.sqrt(usual)))
    each = max(busiest.amount / busiest.tickets, fmean(stakes or [0]))
    largest = max([busiest.largest, *stakes])
    return DailyLimits(executions=executions, amount=round(executions * each + largest, 2) if largest else None)

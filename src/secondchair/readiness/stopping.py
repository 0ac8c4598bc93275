"""For --until-decided: which tickets are still worth paying for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from secondchair.config.policy import Policy
from secondchair.readiness import criteria, evalue
from secondchair.readiness.criteria import Check, Verdict
from secondchair.readiness.evidence import Counts, Tally, by_segment
from secondchair.readiness.result import Judgement, Slice

FIRST_ROUND = 150
GROWTH = 0.2
DOUBT = 2.5
"""How many standard errors a slice's rate may yet move by."""


Keys = NDArray[np.uint64]


@dataclass
class Backlog:
    """One segment's pending tickets from the first batch, in the planned order."""

    keys: Keys
    is_newest: NDArray[np.bool_]

    def take_first(self, number: int) -> Keys:
        taken, self.keys, self.is_newest = self.keys[:number], self.keys[number:], self.is_newest[number:]
        return taken

    def take_newest(self) -> Keys:
        taken, others = self.keys[self.is_newest], ~self.is_newest
        self.keys, self.is_newest = self.keys[others], self.is_newest[others]
        return taken


class Rounds:
    """Releases tickets in the planned order, a round at a time. A round ends before the next look, so no
    verdict can favour quick answers."""

    def __init__(self, backlogs: Mapping[str, Backlog], later: Keys, policy: Policy, concurrency: int) -> None:
        """`later` came in after the version first ran. They are never skipped: it is where a decline would show."""
        self._left, self._owed, self._policy, self._least = backlogs, later, policy, 2 * concurrency

    @property
    def skipped(self) -> int:
        return sum(len(left.keys) for left in self._left.values())

    def next(self, judged: Judgement) -> Keys:
        """Nothing, once every segment is decided."""
        released, self._owed = [self._owed], self._owed[:0]
        tallies, slices = by_segment(judged.tallies), by_segment(judged.slices)
        for segment, left in self._left.items():
            replayed = Counts.of(tallies[segment]).tickets
            rungs = [rung for part in slices[segment] for rung in (part, *part.open_rungs)]
            if replayed < FIRST_ROUND or any(self._is_open(part, tallies[segment]) for part in rungs):
                size = max(FIRST_ROUND, self._least // len(self._left), round(replayed * GROWTH))
                released.append(left.take_first(size))
            elif any(_waiting_on(part) == [Check.DRIFT] for part in rungs):
                released.append(left.take_newest())
        return np.concatenate(released)

    def _is_open(self, part: Slice, segment: Sequence[Tally]) -> bool:
        """Whether the tickets that are left could still settle it."""
        waiting = [name for name in _waiting_on(part) if name != Check.DRIFT and part.answered]
        if Check.CONSISTENCY in waiting:
            bar = self._policy.fixed_bar
            return bar is None or _could_settle(part, bar)
        hopeless = criteria.span(segment, self._policy.min_days).verdict is not Verdict.GO or (
            Check.CATCH_RATE in waiting and all(tally.human == part.decision for tally in segment)
        )
        return bool(set(waiting) - {Check.SINCE_ROLLBACK, Check.RECOUNT}) and not hopeless


def _waiting_on(part: Slice) -> Sequence[Check]:
    is_open = part.verdict is Verdict.NEED_MORE_DATA
    return [criterion.check for criterion in part.criteria if is_open and criterion.verdict is not Verdict.GO]


def _could_settle(part: Slice, bar: float) -> bool:
    (k, n), around = part.bounded, part.segment_counts
    more = (n + DOUBT * sqrt(n)) / around.tickets * around.pending
    rate = (k + 1) / (n + 2)
    doubt = DOUBT * sqrt(rate * (1 - rate) / n)
    best, worst = min(rate + doubt, 1), max(rate - doubt, 0)
    return evalue.proved_above(k + best * more, n + more, bar, part.level) or evalue.proved_below(
        k + worst * more, n + more, bar
    )

"""For --until-decided: which tickets are still worth paying for."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from math import sqrt
from typing import Generic, NamedTuple, TypeVar

from secondchair.config.policy import Policy
from secondchair.readiness import criteria, evalue
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.evidence import Counts
from secondchair.readiness.result import Judgement, Slice

T = TypeVar("T")

FIRST_ROUND = 150
GROWTH = 0.2
DOUBT = 2.5
"""How many standard errors a slice's rate may yet move by."""


class Candidate(NamedTuple, Generic[T]):
    ticket: T
    segment: str
    is_later: bool
    """It came in an import after the version first ran."""
    is_newest: bool


class Rounds(Generic[T]):
    """Releases tickets in the planned order, a round at a time. A round ends before the next look, so no
    verdict can favour quick answers."""

    def __init__(self, pending: Iterable[Candidate[T]], policy: Policy, concurrency: int) -> None:
        self._policy, self._least = policy, 2 * concurrency
        self._owed: list[T] = []
        self._left: dict[str, deque[Candidate[T]]] = defaultdict(deque)
        for candidate in pending:
            if candidate.is_later:  # never skipped: it is where a decline would show
                self._owed.append(candidate.ticket)
            else:
                self._left[candidate.segment].append(candidate)

    @property
    def skipped(self) -> int:
        return sum(map(len, self._left.values()))

    def next(self, judged: Judgement) -> list[T]:
        """Nothing, once every segment is decided."""
        released, self._owed = self._owed, []
        for segment, left in self._left.items():
            counts = Counts.of(tally for tally in judged.tallies if tally.segment == segment)
            slices = [part for part in judged.slices if part.segment == segment]
            if counts.tickets < FIRST_ROUND or any(self._is_open(part, judged) for part in slices):
                size = max(FIRST_ROUND, self._least // len(self._left), round(counts.tickets * GROWTH))
                released += [left.popleft().ticket for _ in range(min(size, len(left)))]
            elif any(_waiting_on(part) == ["Drift"] for part in slices):
                released += [candidate.ticket for candidate in left if candidate.is_newest]
                self._left[segment] = deque(candidate for candidate in left if not candidate.is_newest)
        return released

    def _is_open(self, part: Slice, judged: Judgement) -> bool:
        """Whether the tickets that are left could still settle it."""
        waiting = [name for name in _waiting_on(part) if name != "Drift"]
        if "Consistency" in waiting:
            return _could_settle(part, self._policy.min_consistency)
        segment = [tally for tally in judged.tallies if tally.segment == part.segment]
        hopeless = criteria.span(segment, self._policy.min_days).verdict is not Verdict.GO or (
            "Catch rate" in waiting and all(tally.human == part.decision for tally in segment)
        )
        return bool(set(waiting) - {"Since the rollback"}) and not hopeless


def _waiting_on(part: Slice) -> Sequence[str]:
    is_open = part.verdict is Verdict.NEED_MORE_DATA
    return [criterion.name for criterion in part.criteria if is_open and criterion.verdict is not Verdict.GO]


def _could_settle(part: Slice, bar: float) -> bool:
    k, n, around = part.agree, part.answered, part.segment_counts
    more = (n + DOUBT * sqrt(n)) / around.tickets * around.pending
    rate = (k + 1) / (n + 2)
    doubt = DOUBT * sqrt(rate * (1 - rate) / n)
    best, worst = min(rate + doubt, 1), max(rate - doubt, 0)
    return evalue.proved_above(k + best * more, n + more, bar, part.level) or evalue.proved_below(
        k + worst * more, n + more, bar
    )

"""What share of the queue would be proved at another bar, or for another team, judging consistency alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from secondchair.config.policy import Policy
from secondchair.readiness.evidence import DayCount, Evidence, Tally
from secondchair.readiness.ladder import RUNGS, Ladder, PracticeScore
from secondchair.readiness.slices import Rules
from secondchair.readiness.verdict import judge
from secondchair.records import Outcome

OTHER_BARS = (0.9, 0.95, 0.98, 0.99)


class ScoredAnswers(NamedTuple):
    scores: NDArray[np.float64]
    agreed: NDArray[np.bool_]


def covered(
    answers: Mapping[tuple[str, str], ScoredAnswers], practice: list[PracticeScore], rules: Rules, bar: float
) -> int:
    """How many of the answers are in a GO scope."""
    ladder, tallies, by_day = Ladder(practice, bar, rules.pooled), [], {}
    for (segment, decision), own in answers.items():
        rungs = np.searchsorted(ladder(segment, decision), own.scores, side="right")
        sizes = np.bincount(2 * rungs + own.agreed, minlength=2 * RUNGS).tolist()
        found = by_day[segment, decision] = [
            DayCount(None, bool(i % 2), 0, n, i // 2) for i, n in enumerate(sizes) if n
        ]
        tallies += [
            Tally(
                segment=segment,
                human="",
                proposed=decision,
                outcome=Outcome.AGREE if one.agreed else Outcome.DISAGREE,
                tickets=one.tickets,
                rung=one.rung,
            )
            for one in found
        ]
    lenient = replace(rules, policy=Policy(min_consistency=bar, min_days=0, min_catch=0), ladder=ladder)
    return sum(part.answered for part in judge(Evidence(tallies=tuple(tallies), by_day=by_day), lenient).ready)

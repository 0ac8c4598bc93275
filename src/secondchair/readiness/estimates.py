"""What share of the queue another team would have proved, judging consistency alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from secondchair.config.policy import Policy
from secondchair.readiness.evidence import UNDATED, ByDay, Evidence, Tally
from secondchair.readiness.ladder import Ladder, PracticeScore
from secondchair.readiness.slices import Rules
from secondchair.readiness.verdict import judge
from secondchair.records import Outcome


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
        cells, sizes = np.unique(2 * rungs + own.agreed, return_counts=True)
        found = ByDay(np.full_like(cells, UNDATED), cells % 2 == 1, np.zeros_like(cells), sizes, cells // 2)
        by_day[segment, decision] = found
        tallies += [
            Tally(
                segment=segment,
                human="",
                proposed=decision,
                outcome=Outcome.AGREE if agreed else Outcome.DISAGREE,
                tickets=int(tickets),
                rung=int(rung),
            )
            for agreed, tickets, rung in zip(found.agreed, found.tickets, found.rung, strict=True)
        ]
    lenient = replace(rules, policy=Policy(min_consistency=bar, min_days=0, min_catch=0), ladder=ladder)
    return sum(part.answered for part in judge(Evidence(tallies=tuple(tallies), by_day=by_day), lenient).ready)

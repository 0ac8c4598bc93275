"""Generated teams, judged every night by the product's own verdict code."""

from datetime import datetime

import numpy as np

from secondchair.config.policy import Policy
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.evidence import Attempt, Tally
from secondchair.readiness.slices import Rules
from secondchair.readiness.verdict import judge
from secondchair.records import Outcome
from support.simulation import evenly_spread

SEGMENTS, DECISIONS, NIGHTS, A_NIGHT = 10, ("approve", "deny"), 30, 100
SPAN = {"first": datetime(2026, 1, 1), "last": datetime(2026, 6, 1)}


def nights(rate, rng, slices=SEGMENTS * 2 + 1):
    """Every criterion but consistency is met from the first night, so that it alone guards against a false GO."""
    rules = Rules(policy=Policy(), attempt=Attempt(number=1, slices=slices), automatable=frozenset(DECISIONS))
    agreed = rng.binomial(A_NIGHT, rate, (NIGHTS, SEGMENTS, 2)).cumsum(axis=0).tolist()
    for night, segments in enumerate(agreed, start=1):
        tallies = [
            Tally(segment=str(segment), proposed=DECISIONS[i], human=human, outcome=outcome, tickets=tickets, **SPAN)
            for segment, both in enumerate(segments)
            for i, hits in enumerate(both)
            for human, outcome, tickets in (
                (DECISIONS[i], Outcome.AGREE, hits),
                (DECISIONS[1 - i], Outcome.DISAGREE, night * A_NIGHT - hits),
            )
        ]
        yield judge(evenly_spread(tallies), rules)


def false_go_rate(runs, **options):
    rng = np.random.default_rng(1)
    return sum(any(judged.ready for judged in nights(0.95, rng, **options)) for _ in range(runs)) / runs


def test_a_team_at_the_bar_rarely_gets_a_go_in_any_of_twenty_slices_on_any_night():
    assert false_go_rate(200) < 0.05


def test_it_would_without_the_correction_for_slices():
    assert false_go_rate(40, slices=1) > 0.05


def test_a_99_percent_team_passes_every_slice():
    rng = np.random.default_rng(2)
    for _ in range(10):
        assert any(judged.verdict is Verdict.GO for judged in nights(0.99, rng))

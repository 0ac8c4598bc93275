"""--until-decided on generated teams, through the product's own stopping rule and verdict."""

import heapq
from collections import Counter
from datetime import datetime

import numpy as np
import pytest

from secondchair.config.policy import Policy
from secondchair.readiness.evidence import Attempt, Tally
from secondchair.readiness.slices import Rules
from secondchair.readiness.stopping import Backlog, Rounds
from secondchair.readiness.verdict import judge
from secondchair.records import Outcome
from support.simulation import evenly_spread

TICKETS, IN_FLIGHT, DECISIONS = 6000, 128, ("approve", "deny")
RULES = Rules(policy=Policy(), attempt=Attempt(number=1, slices=3), automatable=frozenset(DECISIONS))


def judged(numbers, right):
    found, span = (
        Counter((number % 2, right[number]) for number in numbers),
        {"first": datetime(2026, 1, 1), "last": datetime(2026, 6, 1)},
    )
    tallies = [
        Tally(segment="all", proposed=DECISIONS[said], human=DECISIONS[said if hit else 1 - said],
              outcome=Outcome.AGREE if hit else Outcome.DISAGREE, tickets=tickets, **span)
        for (said, hit), tickets in found.items()
    ]  # fmt: skip
    left = (TICKETS - len(numbers)) // 2
    tallies += [
        Tally(segment="all", proposed=None, human=name, outcome=Outcome.PENDING, tickets=left, **span)
        for name in DECISIONS
    ]
    return judge(evenly_spread(tallies), RULES)


def finish_order(numbers, right, rng):
    """Wrong answers take five times as long."""
    slots, ends = [0.0] * IN_FLIGHT, []
    for number, jitter in zip(numbers, rng.uniform(0.8, 1.2, len(numbers)), strict=True):
        ends.append((slots[0] + jitter * (1 if right[number] else 5), number))
        heapq.heapreplace(slots, ends[-1][0])
    return [number for _, number in sorted(ends)]


def run(rate, rng):
    right, done = (rng.random(TICKETS) < rate).tolist(), []
    pending = Backlog(np.arange(TICKETS), np.zeros(TICKETS, bool))
    rounds, verdicts = Rounds({"all": pending}, np.arange(0), RULES.policy, IN_FLIGHT), [judged([], right)]
    while released := rounds.next(verdicts[-1]).tolist():
        done += finish_order(released, right, rng)
        verdicts.append(judged(done, right))
    return verdicts, len(done)


def test_a_team_at_the_bar_rarely_gets_a_go_though_its_misses_are_slow():
    rng = np.random.default_rng(3)
    assert sum(any(verdict.ready for verdict in run(0.95, rng)[0]) for _ in range(200)) / 200 < 0.05


def test_it_often_would_if_answers_were_judged_as_they_finished():
    rng, lucky = np.random.default_rng(3), 0
    for _ in range(40):
        right = (rng.random(TICKETS) < 0.95).tolist()
        order = finish_order(range(1000), right, rng)
        lucky += any(judged(order[:seen], right).ready for seen in range(100, 600, 50))
    assert lucky / 40 > 0.3


@pytest.mark.parametrize(("rate", "verdict"), [(0.99, "GO"), (0.85, "NO_GO")])
def test_a_clear_case_is_decided_early(rate, verdict):
    rng = np.random.default_rng(4)
    runs = [run(rate, rng) for _ in range(30)]
    assert {part.verdict for verdicts, _ in runs for part in verdicts[-1].slices} == {verdict}
    assert np.mean([paid for _, paid in runs]) < 1100

"""The ladder and the pool on generated teams, through the product's own verdict and stopping rule."""

import math
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from secondchair.config.policy import Policy
from secondchair.readiness.evidence import Attempt, Tally
from secondchair.readiness.ladder import STEPS, Ladder, PracticeScore
from secondchair.readiness.slices import Rules
from secondchair.readiness.stopping import Backlog, Rounds
from secondchair.readiness.verdict import judge
from secondchair.records import Outcome
from support.simulation import evenly_spread

SPAN = {"first": datetime(2026, 1, 1), "last": datetime(2026, 6, 1)}
RUNS, TICKETS, DECISIONS = 100, 6000, tuple("abcd")


@given(st.lists(st.floats(0.001, 1), min_size=1, max_size=60), st.sampled_from([0.9, 0.95, 0.99]))
def test_each_rung_is_the_widest_whose_expected_agreement_reaches_it(scores, bar):
    cutoffs = Ladder([PracticeScore("all", "a", score) for score in scores], bar)("all", "a")
    assert list(cutoffs) == sorted(cutoffs)
    for cutoff, step in zip(cutoffs, STEPS, strict=True):
        wider = max((score for score in scores if score < cutoff), default=None)
        for least, is_enough in ((cutoff, True), (wider, False)):
            if least is not None and least < math.inf:
                gap = np.mean([score for score in scores if score >= least]) - (bar + (1 - bar) * step)
                assert gap > -1e-9 if is_enough else gap < 1e-9


def drawn(rng, number):
    """Scores that average 91%: most are near 1, with a tail down to a half."""
    return 1 - 0.5 * rng.random(number) ** 4.5


class GeneratedTeam:
    """The screen promises `scores`. `truth` gives each proposal's real chance of agreeing."""

    def __init__(self, rng, truth, together):
        practice = [PracticeScore("all", DECISIONS[i % 4], score) for i, score in enumerate(drawn(rng, 800))]
        pooled = frozenset(DECISIONS if together else ())
        self.rules = Rules(
            lists_open_rungs=True,
            policy=Policy(min_catch=0),
            attempt=Attempt(number=1, slices=5),
            automatable=frozenset(DECISIONS),
            pooled=pooled,
            ladder=Ladder(practice, 0.95, pooled),
        )
        self.scores, self.said = drawn(rng, TICKETS), rng.integers(4, size=TICKETS)
        self.chances = truth(self.scores, self.said)
        rungs = np.choose(
            self.said, [np.searchsorted(self.rules.ladder("all", d), self.scores, "right") for d in DECISIONS]
        )
        self._cells = self.said * 16 + rungs * 2 + (rng.random(TICKETS) < self.chances)

    def judged(self, replayed):
        tallies = [
            Tally(
                segment="all",
                human="",
                proposed=DECISIONS[i // 16],
                outcome=Outcome.AGREE if i % 2 else Outcome.DISAGREE,
                tickets=n,
                rung=i % 16 // 2,
                **SPAN,
            )
            for i, n in enumerate(np.bincount(self._cells[:replayed]).tolist())
            if n
        ]
        pending = Tally(
            segment="all", human="", proposed=None, outcome=Outcome.PENDING, tickets=TICKETS - replayed, **SPAN
        )
        return judge(evenly_spread([*tallies, pending]), self.rules)

    def nightly(self):
        return [self.judged(replayed) for replayed in range(500, TICKETS + 1, 500)]

    def until_decided(self):
        rounds = Rounds(
            {"all": Backlog(np.arange(TICKETS), np.zeros(TICKETS, bool))}, np.arange(0), self.rules.policy, 16
        )
        looks, replayed = [self.judged(0)], 0
        while released := len(rounds.next(looks[-1])):
            looks.append(self.judged(replayed := replayed + released))
        return looks

    def is_false(self, look):
        """Whether a claim that it makes is untrue: of a slice alone, or of all that are ready together."""
        within = [(self.said == DECISIONS.index(s.decision)) & (self.scores >= s.scope.cutoff) for s in look.ready]
        claims = [np.any(within, axis=0)] if self.rules.pooled and within else within
        return any(self.chances[claim].mean() <= 0.95 + 1e-9 for claim in claims)


TRUTHS = {
    "the screen is noise": lambda scores, said: np.full(len(scores), 0.95),
    "the screen flatters": lambda scores, said: np.minimum(scores, 0.95),
    "some decisions are bad": lambda scores, said: np.array([0.99, 0.96, 0.93, 0.92])[said],
}


@pytest.mark.parametrize("looks", [GeneratedTeam.nightly, GeneratedTeam.until_decided])
@pytest.mark.parametrize("together", [False, True], ids=["each", "together"])
@pytest.mark.parametrize("truth", TRUTHS)
@pytest.mark.slow
def test_a_false_go_is_rare(truth, together, looks):
    rng = np.random.default_rng(14)
    teams = (GeneratedTeam(rng, TRUTHS[truth], together) for _ in range(RUNS))
    false = np.mean([any(map(team.is_false, looks(team))) for team in teams])
    assert false < 0.05


@pytest.mark.parametrize("together", [False, True], ids=["each", "together"])
def test_a_true_screen_is_proved_and_stopping_early_loses_little_of_it(together):
    rng = np.random.default_rng(15)
    teams = [GeneratedTeam(rng, lambda scores, said: scores, together) for _ in range(8)]
    whole, early = (
        np.mean([look(team)[-1].coverage for team in teams])
        for look in (GeneratedTeam.nightly, GeneratedTeam.until_decided)
    )
    assert whole > 0.5 and early > 0.9 * whole

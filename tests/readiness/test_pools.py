from secondchair.config.policy import Policy
from secondchair.readiness.evidence import Attempt, Tally
from secondchair.readiness.slices import Rules
from secondchair.readiness.verdict import judge
from secondchair.records import Outcome
from support.simulation import evenly_spread


def test_a_decision_that_falls_short_by_itself_is_not_shown_with_its_pools_bound():
    tallies = [
        Tally(segment="all", human="", proposed=decision, outcome=outcome, tickets=tickets)
        for decision, counts in {"good": (2000, 10), "short": (27, 3)}.items()
        for outcome, tickets in zip((Outcome.AGREE, Outcome.DISAGREE), counts, strict=True)
    ]
    both, policy = frozenset(["good", "short"]), Policy(min_days=0, min_catch=0, prove="together")
    rules = Rules(policy=policy, attempt=Attempt(number=1, slices=3), automatable=both, pooled=both)
    good, short = judge(evenly_spread(tallies), rules).slices
    assert good.shown_bound == short.lower_bound > 0.95
    assert (short.verdict, short.shown_bound) == ("NEED_MORE_DATA", None)

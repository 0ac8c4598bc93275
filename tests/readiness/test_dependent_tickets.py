"""Generated desks whose tickets are not independent, judged by the product's own verdict code."""

import math
from collections import Counter
from datetime import datetime

import numpy as np
import pytest

from secondchair.config.policy import Policy
from secondchair.readiness.criteria import GO, Check
from secondchair.readiness.evidence import Attempt, ByDay, Cause, Change, Evidence, Second, Tally
from secondchair.readiness.slices import Rules
from secondchair.readiness.verdict import judge
from secondchair.records import Outcome

RUNS, KEY = 200, ("all", "approve")
SPAN = {"first": datetime(2026, 1, 1), "last": datetime(2026, 6, 1)}
FIXED, RELATIVE = Policy(min_catch=0), Policy(min_catch=0, min_consistency="second_person")


def judged(days, agreed, seconds=None, policy=FIXED, attempt=1, **more):
    """One slice of a desk with two decisions. Each argument has an item for each ticket."""
    seconds = np.zeros(len(days), int) if seconds is None else seconds
    cells, tickets = np.unique(days * 8 + agreed * 4 + seconds, return_counts=True)
    by_day = ByDay(cells // 8, cells & 4 > 0, cells % 4, tickets, np.zeros_like(cells))
    sums = Counter()
    for _, hit, second, number, _ in zip(*(column.tolist() for column in by_day), strict=True):
        sums[Outcome.AGREE if hit else Outcome.DISAGREE, Second(second)] += number
    tallies = tuple(
        Tally(segment="all", proposed="approve", human="", outcome=outcome, second=second, tickets=number, **SPAN)
        for (outcome, second), number in sums.items()
    )
    rules = Rules(policy=policy, attempt=Attempt(number=attempt, slices=3), automatable=frozenset(["approve"]))
    return judge(Evidence(tallies=tallies, by_day={KEY: by_day}, **more), rules).slices[0]


def nightly(days, *columns, **options):
    """Looks every fifth night from the thirtieth. Returns whether any look was GO, with Spread and without."""
    ends = np.searchsorted(days, range(30, days.max() + 2, 5))
    looks = [judged(days[:end], *(column[:end] for column in columns), **options) for end in ends]
    return any(look.verdict is GO for look in looks), any(look.criteria[0].verdict is GO for look in looks)


def steady(rng):
    days = np.repeat(np.arange(90), rng.poisson(33, 90))
    return days, np.arange(len(days))


def bursts(rng, length=1):
    """Ten tickets a day, and now and then an incident of hundreds that all go the same way."""
    days = np.repeat(np.arange(90), rng.poisson(10, 90))
    groups = np.arange(len(days))
    for number, start in enumerate(np.flatnonzero(rng.random(90 - length) < 0.05 / length**0.5)):
        size = rng.integers(100, 800)
        days = np.append(days, start + rng.integers(length, size=size))
        groups = np.append(groups, np.full(size, 5000 + number))
    order = np.argsort(days, kind="stable")
    return days[order], groups[order]


def seasonal(rng, tickets=3000):
    """Quiet weekends, and a month at four times the usual volume."""
    weights = np.where(np.arange(365) % 7 < 5, 1, 0.25) * (1 + 3 * (np.arange(365) >= 335))
    days = np.sort(rng.choice(365, tickets, p=weights / weights.sum()))
    return days, np.arange(len(days))


def with_one_rate(rng, days, groups, rate):
    return (rng.random(groups.max() + 1) < rate)[groups]


def with_good_and_bad_days(rng, days, groups, rate):
    return (rng.random(groups.max() + 1))[groups] < rng.beta(10 * rate, 10 * (1 - rate), days.max() + 1)[days]


DESKS = {
    "bursts": (bursts, with_one_rate),
    "week-long bursts": (lambda rng: bursts(rng, 7), with_one_rate),
    "good and bad days": (steady, with_good_and_bad_days),
    "both": (bursts, with_good_and_bad_days),
}


@pytest.mark.parametrize("desk", DESKS)
def test_a_team_at_the_bar_rarely_gets_a_go_and_often_would_without_spread(desk):
    rng, (arrivals, agreement) = np.random.default_rng(5), DESKS[desk]
    runs = [nightly(days, agreement(rng, days, groups, 0.95)) for days, groups in (arrivals(rng) for _ in range(RUNS))]
    with_spread, without = np.mean(runs, axis=0)
    assert with_spread < 0.05 < without


def test_a_98_percent_team_passes_on_a_seasonal_desk():
    rng = np.random.default_rng(6)
    passed = [
        judged(days, with_one_rate(rng, days, groups, 0.98)).verdict is GO
        for days, groups in map(seasonal, [rng] * RUNS)
    ]
    assert np.mean(passed) >= 0.8


def test_excluding_the_worst_customers_afterwards_rarely_gives_a_go():
    rng, parts = np.random.default_rng(7), []
    for _ in range(RUNS):
        days, groups = steady(rng)
        agreed, customers = with_one_rate(rng, days, groups, 0.95), rng.integers(300, size=len(days))
        out = np.isin(customers, np.argsort(np.bincount(customers, ~agreed))[-30:])
        changes = [
            Change(cause=Cause.EXCLUDE, agreed=hit, agrees=None, tickets=(agreed[out] == hit).sum())
            for hit in (True, False)
        ]
        ways = math.log(math.comb(300, 30))
        parts.append(judged(days[~out], agreed[~out], attempt=2, changes={KEY: changes}, log_exclusion_ways=ways))
    without = np.mean([all(c.verdict is GO for c in part.criteria if c.check is not Check.RECOUNT) for part in parts])
    assert np.mean([part.verdict is GO for part in parts]) < 0.05 < without


def paired(rng, days, groups, agreement, worse):
    """Each person follows the policy on 90%, so two agree on 82%. The team matches the first on so much less."""
    first, second = (with_one_rate(rng, days, groups, 0.9) for _ in range(2))
    team = agreement(rng, days, groups, 0.9 - worse / 0.8)
    return days, team == first, np.where(second == first, Second.MATCHED, Second.DIFFERED)


@pytest.mark.parametrize("desk", DESKS)
def test_a_team_three_points_worse_than_a_second_person_rarely_gets_a_go(desk):
    rng, (arrivals, agreement) = np.random.default_rng(8), DESKS[desk]
    runs = [nightly(*paired(rng, *arrivals(rng), agreement, 0.03), policy=RELATIVE) for _ in range(RUNS)]
    assert np.mean(runs, axis=0)[0] < 0.05


@pytest.mark.parametrize(("worse", "tickets"), [(-0.01, 3000), (0, 6000)])
def test_a_team_as_good_as_a_second_person_passes_on_a_seasonal_desk(worse, tickets):
    rng = np.random.default_rng(9)
    desks = (paired(rng, *seasonal(rng, tickets), with_one_rate, worse) for _ in range(RUNS))
    passed = [judged(*desk, policy=RELATIVE).verdict is GO for desk in desks]
    assert np.mean(passed) >= 0.8

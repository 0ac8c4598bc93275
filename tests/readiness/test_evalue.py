import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from secondchair.readiness import evalue
from secondchair.readiness.drift import Cusum
from support.needs import shared

counts = st.integers(1, 5000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))
bars = st.floats(0.51, 0.995)


def test_the_statistics_match_numerical_integration():
    cases = list(csv.DictReader(shared("gate_golden.csv").read_text().splitlines()))
    assert len(cases) == 31
    for case in cases:
        k, n, bar, level = int(case["k"]), int(case["n"]), float(case["threshold"]), float(case["alpha"])
        for side, found in (("go", evalue.log_e_above(k, n, bar)), ("nogo", evalue.log_e_below(k, n, bar))):
            expected = float(case[f"log_e_{side}"])
            if case["underflow"] == side:
                assert math.isfinite(found) and found <= expected + 1e-7
            else:
                assert found == pytest.approx(expected, abs=1e-7), case
        assert evalue.lower_bound(k, n, level) == pytest.approx(float(case["lower_bound"]), abs=1e-7), case
        assert evalue.upper_bound(k, n, level) == pytest.approx(float(case["upper_bound"]), abs=1e-7), case
        assert evalue.proved_above(k, n, bar, level) == (case["verdict"] == "GO")
        assert evalue.proved_below(k, n, bar, level) == (case["verdict"] == "NO_GO")


@pytest.mark.parametrize(("divisor", "needed"), [(1, 88), (5, 126), (40, 173), (400, 223)])
def test_a_perfect_team_needs_more_tickets_at_a_stricter_level(divisor, needed):
    assert evalue.more_needed(1, 1, 0.95, 0.05 / divisor) == needed - 1


def test_the_forecast_holds_the_rate_and_gives_up_at_the_bar():
    assert evalue.more_needed(196, 200, 0.95, 0.05) == 124
    assert evalue.more_needed(194, 200, 0.95, 0.05) == 667
    assert evalue.more_needed(190, 200, 0.95, 0.05) is None


@given(counts, bars)
def test_the_bounds_and_the_verdict_always_agree(seen, bar):
    k, n = seen
    lower, upper = evalue.lower_bound(k, n, 0.001), evalue.upper_bound(k, n)
    assert 0 <= lower <= k / n <= upper <= 1
    if min(abs(bar - lower), abs(bar - upper)) > 1e-9:
        assert evalue.proved_above(k, n, bar, 0.001) == (lower > bar)
        assert evalue.proved_below(k, n, bar) == (upper < bar)


@given(st.integers(1, 60), bars)
def test_a_team_exactly_at_the_bar_expects_no_evidence(n, bar):
    chance = [math.comb(n, k) * bar**k * (1 - bar) ** (n - k) for k in range(n + 1)]
    for log_e in (evalue.log_e_above, evalue.log_e_below):
        assert sum(p * math.exp(log_e(k, n, bar)) for k, p in enumerate(chance)) == pytest.approx(1)


def test_the_levels_of_all_slices_and_attempts_sum_to_five_percent():
    assert sum(7 * evalue.level(7, attempt) for attempt in range(1, 100_000)) == pytest.approx(0.05, abs=1e-6)


@given(st.lists(st.booleans(), max_size=300), bars)
def test_drift_is_the_running_statistic_at_its_end(agreed, bar):
    worse, running = 1 - 2 * (1 - bar), 0.0
    for hit in agreed:
        running = max(0, running + math.log(worse / bar if hit else (1 - worse) / (1 - bar)))
    assert Cusum.for_bar(bar).path(np.array(agreed, bool))[-1] == pytest.approx(running, abs=1e-9)

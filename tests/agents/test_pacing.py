"""The pace that refusals teach, against a generated limit on a simulated clock."""

import random

import pytest

from secondchair.agents import pacing

LIMIT, SECONDS = 60, 40


@pytest.mark.parametrize("workers", [1, 2, 8])
@pytest.mark.parametrize("seed", range(3))
def test_an_unstated_limit_is_nearly_filled_and_seldom_overrun(monkeypatch, workers, seed):
    rng = random.Random(seed)
    start = now = rng.random()
    monkeypatch.setattr(pacing, "monotonic", lambda: now)
    due, sent, refused = {pacing.Pacer(None): now for _ in range(workers)}, {}, 0
    while now < start + SECONDS:
        pacer = min(due, key=due.get)
        now = due[pacer]
        if (wait := pacer._claim()) == 0:
            sent[int(now)] = sent.get(int(now), 0) + 1
            refused += (over := sent[int(now)] > LIMIT)
            pacer.refused() if over else pacer.accepted()
        due[pacer] = now + wait + rng.uniform(0, 0.002)
    served = sum(sent.values()) - refused
    assert served > 0.9 * LIMIT * SECONDS and refused < 0.05 * (served + refused)

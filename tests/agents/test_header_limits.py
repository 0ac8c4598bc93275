"""Workers against a simulated provider, on a simulated clock."""

import heapq
import random
from collections import deque
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from secondchair.agents.models import header_limits
from secondchair.agents.models.apis.interface import Usage
from secondchair.agents.models.errors import Response
from secondchair.agents.models.header_limits import Claim, HeaderLimits

SECONDS, TICK, EPOCH = 1200, 0.05, 1_800_000_000


class Provider:
    def __init__(self, kind, limit):
        self.kind, self.limit, self.level, self.at, self.taken = kind, limit, 0, 0, deque()

    def take(self, now, cost):
        """Whether it fits, what remains, and the seconds until the reset."""
        if self.kind == "bucket":
            self.level, self.at = max(0, self.level - (now - self.at) * self.limit / 60), now
        while self.taken and self.taken[0][0] <= now:
            self.level -= self.taken.popleft()[1]
        if fits := self.level + cost <= self.limit:
            self.level += cost
            expiry = {"fixed": [(now + 17) // 60 * 60 + 43], "sliding": [now + 60], "bucket": []}[self.kind]
            self.taken.extend((moment, cost) for moment in expiry)
        return fits, self.limit - self.level, self.taken[0][0] - now if self.taken else self.level * 60 / self.limit


def headers(style, unit, now, limit, remaining, reset):
    if style == "openai":
        told = {"limit": limit, "remaining": int(remaining), "reset": f"{reset // 60:.0f}m{reset % 60:.3f}s"}
        return {f"x-ratelimit-{part}-{unit}": str(value) for part, value in told.items()}
    moment = datetime.fromtimestamp(EPOCH + now + reset, UTC).isoformat()
    told = {"limit": limit, "remaining": int(remaining), "reset": moment}
    return {f"anthropic-ratelimit-{unit}-{part}": str(value) for part, value in told.items()}


@pytest.mark.parametrize("kind", ["bucket", "fixed", "sliding"])
@pytest.mark.parametrize(("unit", "limit"), [("requests", 120), ("tokens", 30_000)])
@pytest.mark.parametrize(
    ("workers", "latency", "style"), [(1, 0.05, "openai"), (2, 2, "anthropic"), (4, 0.5, "openai")]
)
def test_nine_tenths_of_a_limit_is_used_with_few_refusals(monkeypatch, kind, unit, limit, workers, latency, style):
    now, rng, provider, replies = 0.0, random.Random(1), Provider(kind, limit), []
    monkeypatch.setattr(header_limits, "time", SimpleNamespace(monotonic=lambda: now, time=lambda: EPOCH + now))
    pool = [SimpleNamespace(limits=HeaderLimits(), free=16 // workers, size=2000) for _ in range(workers)]
    sent = refused = used = 0
    while (now := now + TICK) < SECONDS:
        while replies and replies[0][0] <= now:
            *_, worker, response, claim, size = heapq.heappop(replies)
            worker.limits.learn(response, claim)
            worker.limits.note_usage(size, Usage(size // 4, 50))
            worker.free += 1
        for worker in pool:
            while worker.free and isinstance(
                claim := worker.limits.claim(worker.limits.cost(worker.size, None), 1 / workers), Claim
            ):
                cost = 1 if unit == "requests" else worker.size // 4 + 50
                fits, *state = provider.take(now, cost)
                response = Response(200 if fits else 429, headers(style, unit, now, limit, *state), "")
                sent, refused, used, worker.free = sent + 1, refused + (not fits), used + cost * fits, worker.free - 1
                heapq.heappush(
                    replies, (now + fits * latency * rng.uniform(0.5, 1.5), sent, worker, response, claim, worker.size)
                )
                worker.size = rng.randrange(500, 4000)
    assert used / (limit * SECONDS / 60) > 0.9 and refused / sent < 0.05, (
        used / (limit * SECONDS / 60),
        refused / sent,
    )


def test_a_refusal_from_a_bucket_that_refills_evenly_does_not_wait_for_the_whole_reset():
    limits = HeaderLimits()
    cost = limits.cost(2000, None)
    limits.learn(Response(429, headers("openai", "requests", 0, 120, 0, 59.8), ""), limits.claim(cost, 0.5))
    assert 0.5 < limits.claim(cost, 0.5) < 3

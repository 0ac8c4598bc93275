"""Keeps to the limits that a provider states in its rate-limit headers, in requests or in tokens.

A worker spends its part of what the last reply said was left. A provider refills either evenly or all at once, and
the time to its reset shows which.
"""

import re
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from secondchair.agents.models.apis.interface import Usage
from secondchair.agents.models.errors import Response, retry_after

MINUTE = 60.0
UNSTATED_RESET_SECONDS = 10.0
MOST_RESERVED = 0.03
LONGEST_WAIT_SECONDS = 300
"""Rather than wait longer, as for a daily limit, it sends the call, so that the refusal stops the run."""
DURATION = re.compile(r"([\d.]+)(ms|s|m|h|$)")
SECONDS = {"ms": 0.001, "s": 1, "": 1, "m": 60, "h": 3600}


class Amounts(NamedTuple):
    requests: float = 0
    tokens: float = 0
    input_tokens: float = 0
    output_tokens: float = 0


HEADERS = [
    (unit, [pattern.format(unit=name.replace("_", "-"), part=part) for part in ("remaining", "limit", "reset")])
    for unit, name in enumerate(Amounts._fields)
    for pattern in ("x-ratelimit-{part}-{unit}", "anthropic-ratelimit-{unit}-{part}")
]


class Claim(NamedTuple):
    cost: Amounts
    total: Amounts
    """Of all this worker's calls, up to and with this one."""


@dataclass(slots=True)
class Allowance:
    after: Amounts
    """The worker's total when the provider counted what remained."""
    limit: float = 1
    remaining: float = 0
    seen_at: float = 0
    resets_at: float = 0
    period: float = 0
    refills_evenly: bool = True
    reserve: float = 0
    """Left unspent, once workers that count on the same refill have collided."""

    def due(self, wanted: float) -> float:
        """When so much will have been available."""
        if (short := wanted + self.reserve * self.refills_evenly - self.remaining) <= 0:
            return 0
        after_reset = self.resets_at + short * min(self.period, MINUTE) / self.limit
        return min(after_reset, self.seen_at + short * MINUTE / self.limit) if self.refills_evenly else after_reset


class HeaderLimits:
    """Of one model at one endpoint. Thread-safe."""

    def __init__(self) -> None:
        self._allowances: dict[int, Allowance] = {}
        self._total, self._lock = Amounts(), threading.Lock()
        self._tokens_a_byte, self._reply_tokens, self._counts_reply_limit = 0.3, 100.0, False

    def cost(self, size: int, reply_limit: int | None) -> Amounts:
        """An estimate, for a request of so many bytes."""
        prompt = size * self._tokens_a_byte
        reply = reply_limit if reply_limit and self._counts_reply_limit else self._reply_tokens
        return Amounts(1, prompt + reply, prompt, reply)

    def never_fits(self, cost: Amounts) -> bool:
        """Whether a request is larger than a whole limit. An estimate that is only a little over may be wrong."""
        return any(
            cost[unit] > allowance.limit * (1 if allowance.remaining > 0.9 * allowance.limit else 1.5)
            for unit, allowance in list(self._allowances.items())
        )

    def note_usage(self, size: int, usage: Usage) -> None:
        if usage.prompt:
            self._tokens_a_byte += (1.05 * usage.prompt / size - self._tokens_a_byte) / 4
            self._reply_tokens += (usage.completion - self._reply_tokens) / 4

    def claim(self, cost: Amounts, part: float) -> Claim | float:
        """Or else the seconds to wait. `part` is this worker's share of the work."""
        with self._lock:
            total, due = Amounts(*map(sum, zip(self._total, cost, strict=True))), 0.0
            for unit, allowance in self._allowances.items():
                spent = self._total[unit] - allowance.after[unit]
                due = max(due, allowance.due(spent / part + min(cost[unit] / part, allowance.limit)))
            if 0 < (wait := due - time.monotonic()) < LONGEST_WAIT_SECONDS and not self.never_fits(cost):
                return wait
            self._total = total
            return Claim(cost, total)

    def learn(self, response: Response, claim: Claim) -> bool:
        """Returns whether the headers explain why it was refused."""
        explained = False
        for unit, names in HEADERS:
            if names[0] in response.headers:
                with self._lock, suppress(ValueError):
                    explained |= self._update(unit, names, response, claim)
        if response.status == 429 and self._allowances and not explained:
            self._counts_reply_limit = True  # as OpenAI does, however short the reply turns out
        return explained

    def _update(self, unit: int, names: list[str], response: Response, claim: Claim) -> bool:
        headers, now = response.headers, time.monotonic()
        if (remaining := float(headers[names[0]])) < 0:  # Azure's way of saying that it does not tell
            return False
        allowance = self._allowances.setdefault(unit, Allowance(claim.total))
        allowance.limit = max(1, float(headers.get(names[1]) or max(allowance.limit, remaining + claim.cost[unit])))
        is_exhausted, reset = response.status == 429 and remaining < claim.cost[unit], _seconds(headers, names[2])
        refill = MINUTE * (1 - remaining / allowance.limit)
        if (reset or 0) > 1 + 1.1 * refill or (is_exhausted and (reset or 0) < refill - 1 - MINUTE / allowance.limit):
            allowance.refills_evenly = False
        if is_exhausted and allowance.refills_evenly:
            allowance.reserve = min(allowance.reserve + claim.cost[unit], MOST_RESERVED * allowance.limit)
        allowance.period = max(allowance.period, MINUTE if reset is None else reset)
        if claim.total.requests < allowance.after.requests:  # overtaken on the way, perhaps before it was counted
            if reset is not None and now + reset > allowance.resets_at - 1:
                allowance.remaining = min(allowance.remaining, remaining)
            return is_exhausted
        allowance.resets_at = now + ((retry_after(response) or UNSTATED_RESET_SECONDS) if reset is None else reset)
        allowance.remaining, allowance.seen_at, allowance.after = remaining, now, claim.total
        return is_exhausted


def _seconds(headers: Mapping[str, str], name: str) -> float | None:
    """Until a reset, which is given as a duration such as "1m2.5s", or as a time."""
    if not (text := headers.get(name)):
        return None
    if "T" in text:
        return max(0.0, datetime.fromisoformat(text).timestamp() - time.time())
    seconds = sum(float(number) * SECONDS[unit] for number, unit in DURATION.findall(text))
    return max(0.0, seconds - time.time()) if seconds > 1e9 else seconds

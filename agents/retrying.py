"""Retries a call to a model or a service, and decides what its failure means for the run."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import Any, TypeVar

from secondchair.agents.faults import Fault, classify, describe, retry_after
from secondchair.agents.trace import Ended, Halt, Trace
from secondchair.records import Failure, Proposal

T = TypeVar("T")

FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 20
RATE_LIMIT_PATIENCE_SECONDS = 300


async def persist[T](endpoint: str, send: Callable[[], Awaitable[T]], trace: Trace, call: dict[str, Any]) -> T:
    """Raises Ended once the trace says why there is no answer."""
    pacer = trace.supplies.pacer(endpoint)
    failures, waited, successes = 0, 0.0, pacer.successes
    while trace.ending is None:
        if pacer.is_pacing:
            with trace.paused():
                await pacer.wait(at_home=trace.supplies.is_at_home)
        call["tries"] += 1
        pacer.sent()
        try:
            result = await send()
        except Exception as error:
            fault = classify(error)
            failures += fault is not Fault.BUSY
            if fault is Fault.BUSY:
                pacer.refused()
            backoff = min(FIRST_WAIT_SECONDS * 2 ** min(call["tries"] - 1, 10), LONGEST_WAIT_SECONDS)
            wait = max(retry_after(error), backoff) * random.uniform(1, 1.5)
            waited += wait
            if trace.ending:
                break
            if (
                failures > trace.retries
                or waited > RATE_LIMIT_PATIENCE_SECONDS
                or fault in (Fault.FATAL, Fault.REFUSED)
            ):
                if fault in (Fault.FATAL, Fault.BUSY) or (fault is Fault.DOWN and pacer.successes == successes):
                    check = "that the endpoint is up" if fault is Fault.DOWN else "the key, the model and the quota"
                    trace.halt = Halt(f"{endpoint} does not answer: {describe(error)}\nCheck {check}.")
                raise trace.end(
                    Proposal(reason=Failure.PROVIDER, rationale=describe(error)), "provider_failure"
                ) from None
            with nullcontext() if fault is Fault.PASSING else trace.paused():
                await asyncio.sleep(wait)
        else:
            pacer.successes += 1
            return result
    raise Ended

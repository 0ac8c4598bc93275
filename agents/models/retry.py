"""Retries a call to a model or a service, and decides what its failure means for the run."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from typing import NamedTuple

from secondchair.agents.models.errors import ErrorKind, classify, retry_after
from secondchair.agents.models.rate_limit import RateLimiter
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.runtime.rendering import describe_error
from secondchair.agents.runtime.stop import RunHalted, Stop, TicketEnded
from secondchair.records import Failure, ModelCall, Proposal, StopReason

FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 20
RATE_LIMIT_PATIENCE_SECONDS = 300


class Retries(NamedTuple):
    endpoint: str
    most: int
    """Refusals for a rate limit do not count."""


async def with_retries[T](
    send: Callable[[], Awaitable[T]], run: TicketRun, call: ModelCall, limiter: RateLimiter, retries: Retries
) -> T:
    """Raises TicketEnded once `run.stop` says why there is no answer."""
    failures, waited, successes = 0, 0.0, limiter.successes
    while run.stop.proposal is None:
        if limiter.is_limiting:
            with run.deadline.paused():
                await limiter.wait()
        call.tries += 1
        limiter.sent()
        try:
            result = await send()
        except Exception as error:
            if (kind := classify(error)) is ErrorKind.BUSY:
                limiter.refused()
            else:
                failures += 1
            waited += (wait := _backoff(error, call.tries))
            if run.stop.proposal:
                break
            is_final = kind in (ErrorKind.FATAL, ErrorKind.REFUSED)
            if is_final or failures > retries.most or waited > RATE_LIMIT_PATIENCE_SECONDS:
                raise _give_up(
                    run.stop, retries.endpoint, error, others_got_through=limiter.successes > successes
                ) from None
            with nullcontext() if kind is ErrorKind.PASSING else run.deadline.paused():
                await asyncio.sleep(wait)
        else:
            limiter.successes += 1
            return result
    raise TicketEnded


def _backoff(error: Exception, tries: int) -> float:
    doubled: float = min(FIRST_WAIT_SECONDS * 2 ** min(tries - 1, 10), LONGEST_WAIT_SECONDS)
    return max(retry_after(error), doubled) * random.uniform(1, 1.5)


def _give_up(stop: Stop, endpoint: str, error: Exception, *, others_got_through: bool) -> TicketEnded:
    kind, why = classify(error), describe_error(error)
    if kind in (ErrorKind.FATAL, ErrorKind.BUSY) or (kind is ErrorKind.DOWN and not others_got_through):
        check = "that the endpoint is up" if kind is ErrorKind.DOWN else "the key, the model and the quota"
        cause = f"HTTP {status}" if (status := getattr(error, "status_code", None)) else "no connection"
        # A provider's message may quote the request.
        stop.halt = RunHalted(t"{endpoint} does not answer ({cause}): {why:private}\nCheck {check}.")
    return stop.end(Proposal(reason=Failure.PROVIDER, rationale=why), StopReason.PROVIDER_FAILURE)

"""Retries a call to a model or a service, and decides from how other calls fare whose fault its failure is."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from time import monotonic

from secondchair.agents.models.endpoint import Endpoint
from secondchair.agents.models.errors import ErrorKind, ProviderError
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.runtime.stop import RunHalted, Stop, TicketEnded
from secondchair.formatting import shorten
from secondchair.records import Failure, ModelCall, Proposal, Reason, StopReason

FIRST_WAIT_SECONDS = 0.25
LONGEST_WAIT_SECONDS = 20
WINDOW_SECONDS = 75
"""By then a limit by the minute has let a refused call through."""
PATIENCE_SECONDS = 300
FAILURE_CHARACTERS = 300
RETRIED = (ErrorKind.DOWN, ErrorKind.PASSING)


class GaveUp(Exception):
    def __init__(self, endpoint: Endpoint, error: ProviderError, *, halts: bool) -> None:
        self.endpoint, self.error, self.halts = endpoint, error, halts

    def end(self, stop: Stop) -> TicketEnded:
        """Ends the ticket, and the run too if the fault is not the ticket's."""
        error, why = self.error, str(self.error)
        if error.kind is ErrorKind.FILTERED:
            return stop.end(Proposal(reason=Reason.REFUSED, rationale=why), StopReason.REFUSED)
        if self.halts and stop.proposal is None:
            check = "that the endpoint is up" if error.kind is ErrorKind.DOWN else "the key, the model and the quota"
            cause = f"HTTP {error.status}" if error.status else "no connection"
            said = why.removeprefix(f"{cause}: ")  # it may quote the request
            stop.halt = RunHalted(t"{self.endpoint.url} does not answer ({cause}): {said:private}\nCheck {check}.")
        return stop.end(Proposal(reason=Failure.PROVIDER, rationale=why), StopReason.PROVIDER_FAILURE)


async def with_retries[T](
    once: Callable[[], Awaitable[T]], run: TicketRun, call: ModelCall, endpoint: Endpoint, retries: int
) -> T:
    """Raises GaveUp. Refusals for a rate limit do not count as retries."""
    failures, refusals, waited, began = 0, 0, 0.0, monotonic()
    while True:
        sent_at = monotonic()
        try:
            result = await once()
        except ProviderError as error:
            call.failures += (shorten(str(error), FAILURE_CHARACTERS),)
            run.stop.raise_if_ended()
            waited += (wait := _backoff(error, failures + refusals))
            if error.kind is ErrorKind.BUSY:
                refusals += 1
                began = sent_at if refusals == 2 else began  # calls that were already on their way say nothing
                endpoint.stuck.add(id(run))
                halts = _rate_limit_halts(endpoint, began, waited, wait)
            else:
                failures += 1
                halts = None if error.kind in RETRIED and failures <= retries else _halts(endpoint, error, began)
            if halts is not None:
                raise GaveUp(endpoint, error, halts=halts) from None
            with nullcontext() if error.kind is ErrorKind.PASSING else run.deadline.paused():
                await asyncio.sleep(wait)
        else:
            endpoint.answered(sent_at, was_refused=refusals > 0)
            return result


def _backoff(error: ProviderError, earlier_tries: int) -> float:
    doubled: float = min(FIRST_WAIT_SECONDS * 2 ** min(earlier_tries, 10), LONGEST_WAIT_SECONDS)
    return max(error.retry_after * random.uniform(1, 1.1), doubled * random.uniform(1, 1.5))


def _halts(endpoint: Endpoint, error: ProviderError, began: float) -> bool:
    if error.kind is ErrorKind.DOWN:
        return endpoint.last_success < began
    return error.kind is ErrorKind.FATAL or (error.status == 404 and not endpoint.has_answered)


def _rate_limit_halts(endpoint: Endpoint, began: float, waited: float, wait: float) -> bool | None:
    """None to wait on. A call that never clears, while no other is kept waiting, is too large for the limit."""
    is_alone = endpoint.last_admitted > began or (endpoint.has_answered and len(endpoint.stuck) == 1)
    if waited > PATIENCE_SECONDS:
        return not is_alone or wait > PATIENCE_SECONDS
    return False if is_alone and waited - wait > WINDOW_SECONDS and endpoint.last_recovered < began else None

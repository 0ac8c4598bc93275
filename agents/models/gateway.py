"""Every model call of a worker passes through here, whichever framework makes it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, Protocol

from secondchair.agents.models.budget import USUAL_REPLY_TOKENS, Budget, BudgetLedger, BudgetSpent
from secondchair.agents.models.prices import price_of
from secondchair.agents.models.rate_limit import RateLimiter, RequestCounts
from secondchair.agents.models.retry import Retries, with_retries
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.runtime.stop import RunHalted, TicketEnded
from secondchair.records import CachedAnswer, Message, ModelCall, Proposal, Reason, StopReason
from secondchair.versions.spec import TeamSpec
lazy from secondchair.agents.models.http import HttpClient


@dataclass(frozen=True)
class Completion[T]:
    result: T
    """As the framework expects it."""
    text: str
    finish_reason: str
    prompt_tokens: int
    completion_tokens: int
    model: str | None
    """As the provider reported it."""


class ModelRequest[T](Protocol):
    """One call, as an adapter presents it."""

    endpoint: str
    model: str
    messages: list[Message]

    def hash(self) -> str | None:
        """Of all that can change the answer. None if too little is known to cache it."""

    def most_prompt_tokens(self) -> int: ...

    def reply_limit(self) -> int | None:
        """The team's own limit on the reply, in tokens."""

    async def send(self, reply_limit: int | None) -> Completion[T]:
        """One try. A `reply_limit` replaces the team's own."""

    def to_cache(self, result: T) -> dict[str, Any]: ...

    def from_cache(self, answer: CachedAnswer) -> Completion[T]: ...


class Gateway:
    """Create it on the worker's event loop. A team's own code may call it from others, through `asyncio.run`."""

    def __init__(self, spec: TeamSpec, requests_per_second: float | None, budget: Budget | None) -> None:
        self._spec, self._requests_per_second = spec, requests_per_second
        self._loop = asyncio.get_running_loop()
        self._limiters: dict[str, RateLimiter] = {}
        self._price_of = cache(partial(price_of, configured=spec.models.values()))
        self.ledger = BudgetLedger(budget) if budget else None

    @property
    def is_on_worker_loop(self) -> bool:
        return asyncio.get_running_loop() is self._loop

    @cached_property
    def http(self) -> HttpClient:
        """Use only from the worker's event loop, which owns the connection pool."""
        return HttpClient()

    def limiter(self, endpoint: str) -> RateLimiter:
        return self._limiters.get(endpoint) or self._limiters.setdefault(
            endpoint, RateLimiter(self._requests_per_second, self._loop)
        )

    def take_request_counts(self) -> dict[str, RequestCounts]:
        return {endpoint: limiter.take_counts() for endpoint, limiter in list(self._limiters.items())}

    async def complete[T](self, run: TicketRun, request: ModelRequest[T]) -> T:
        """Raises TicketEnded once `run.stop` says why there is no answer."""
        self._check_limits(run)
        run.trace.calls.append(call := ModelCall(speaker=run.speaker(), sent=request.messages))
        key = run.cache.next_key(request_hash) if (request_hash := request.hash()) else None
        if key and (answer := run.cache.earlier.get(key)):
            completion, call.cached, call.seconds = request.from_cache(answer), True, answer.seconds
        else:
            started = time.monotonic()
            completion = await self._ask(run, call, request)
            call.seconds = round(time.monotonic() - started, 4)
            if key:
                result = request.to_cache(completion.result)
                run.cache.added[key] = CachedAnswer(result=result, model=completion.model, seconds=call.seconds)
        call.model, call.reply, call.finish_reason = completion.model, completion.text, completion.finish_reason
        call.prompt_tokens, call.completion_tokens = completion.prompt_tokens, completion.completion_tokens
        if price := self._price_of(request.model):
            call.cost = price.of(call.prompt_tokens, call.completion_tokens)
        return completion.result

    def send[T](self, run: TicketRun, call: ModelCall, endpoint: str, once: Callable[[], Awaitable[T]]) -> Awaitable[T]:
        """Within the endpoint's rate limit, and with retries."""
        return with_retries(once, run, call, self.limiter(endpoint), Retries(endpoint, self._spec.replay.retries))

    def _check_limits(self, run: TicketRun) -> None:
        if run.stop.proposal or run.stop.halt:
            raise TicketEnded
        if run.trace.tokens >= self._spec.max_tokens:
            limit = f"The limit of {self._spec.max_tokens:,} tokens was reached before an answer."
            raise run.stop.end(Proposal(reason=Reason.NO_CONCLUSION, rationale=limit), StopReason.TOKEN_LIMIT)

    async def _ask[T](self, run: TicketRun, call: ModelCall, request: ModelRequest[T]) -> Completion[T]:
        if self.ledger is None:
            return await self.send(run, call, request.endpoint, partial(request.send, None))
        try:
            return await self._ask_within_budget(self.ledger, run, call, request)
        except RunHalted as halt:
            run.stop.halt = halt
            raise TicketEnded from None

    async def _ask_within_budget[T](
        self, ledger: BudgetLedger, run: TicketRun, call: ModelCall, request: ModelRequest[T]
    ) -> Completion[T]:
        own_limit, price = request.reply_limit(), self._price_of(request.model)
        with run.deadline.paused():
            reservation = await ledger.reserve(request.model, price, request.most_prompt_tokens(), own_limit)
        usage, our_limit = None, None if reservation.reply_tokens == own_limit else reservation.reply_tokens
        try:
            completion = await self.send(run, call, request.endpoint, partial(request.send, our_limit))
            usage = (completion.prompt_tokens, completion.completion_tokens) if completion.prompt_tokens else None
        except TicketEnded:
            usage = (0, 0)  # the provider refused it
            raise
        finally:
            ledger.settle(reservation, usage)
        if our_limit and completion.finish_reason == "length":  # not the team's doing, so not its outcome
            if our_limit < (own_limit or USUAL_REPLY_TOKENS):
                raise BudgetSpent
            raise RunHalted(
                f"Under a budget a reply may have {USUAL_REPLY_TOKENS:,} tokens, and one needed more. Set max_tokens."
            )
        return completion

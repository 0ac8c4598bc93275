"""Every model call of a worker passes through here, whichever framework or library makes it."""

import asyncio
from functools import cache, partial

from secondchair.agents.models.apis.interface import Reply
from secondchair.agents.models.budget import Budget, BudgetLedger
from secondchair.agents.models.endpoint import Endpoint
from secondchair.agents.models.http import HttpClient
from secondchair.agents.models.prices import pricing_of
from secondchair.agents.models.rate_limit import RateLimiter, RequestCounts, WaitingLine
from secondchair.agents.models.recording import end_if_unusable, record_reply
from secondchair.agents.models.request import ModelRequest
from secondchair.agents.models.retry import GaveUp
from secondchair.agents.models.sender import Sender
from secondchair.agents.models.truncation import why_prompt_was_cut
from secondchair.agents.runtime.blocked import refuse, unbudgeted
from secondchair.agents.runtime.context import CURRENT_RUN, TicketRun
from secondchair.agents.runtime.stop import RunHalted
from secondchair.config.tools import Address, address
from secondchair.records import CachedAnswer, Failure, ModelCall, Proposal, Reason, StopReason
from secondchair.versions.spec import TeamSpec

FREE_PATHS = ("/count_tokens", "/input_tokens", "/tokenize", "/moderations", "/api/show")


class Gateway:
    """Create it on the worker's event loop. A team's own code may call it from others, through `asyncio.run`."""

    def __init__(self, spec: TeamSpec, requests_per_second: float | None, budget: Budget | None) -> None:
        self._spec, self._requests_per_second = spec, requests_per_second
        self._new_line = partial(WaitingLine, asyncio.get_running_loop())
        self._limiters: dict[str, RateLimiter] = {}
        self._endpoints: dict[tuple[str, str], Endpoint] = {}
        self.pricing = cache(partial(pricing_of, configured=spec.models.values()))
        self.ledger = BudgetLedger(budget) if budget else None
        self.http = HttpClient()
        self._sender = Sender(spec, self.ledger, self.http, self.endpoint, self.pricing)

    def limiter(self, url: str) -> RateLimiter:
        limiters = self._limiters
        return limiters.get(url) or limiters.setdefault(url, RateLimiter(self._requests_per_second, self._new_line()))

    def endpoint(self, url: str, model: str = "") -> Endpoint:
        return self._endpoints.get((url, model)) or self._endpoints.setdefault(
            (url, model), Endpoint(url, self.limiter(url), self._new_line())
        )

    def take_request_counts(self) -> dict[str, RequestCounts]:
        return {url: limiter.take_counts() for url, limiter in list(self._limiters.items())}

    def admit(self) -> TicketRun:
        """The ticket that wants to make a call. Raises if it may make no more."""
        if (run := CURRENT_RUN.get(None)) is None:
            raise refuse('The team called its model with no ticket. Put such code under `if __name__ == "__main__":`.')
        run.stop.raise_if_ended()
        if run.trace.tokens >= self._spec.max_tokens:
            limit = f"The limit of {self._spec.max_tokens:,} tokens was reached before an answer."
            raise run.stop.end(Proposal(reason=Reason.NO_CONCLUSION, rationale=limit), StopReason.TOKEN_LIMIT)
        if len(run.trace.calls) >= run.most_calls:
            limit = f"No answer in {run.most_calls} turns."
            raise run.stop.end(Proposal(reason=Reason.NO_CONCLUSION, rationale=limit), StopReason.TURN_LIMIT)
        return run

    def check_unseen_call(self, host: Address, path: str) -> None:
        """For a POST in an API that the gateway does not know. To a model's host, it may well cost money."""
        urls = [*self._limiters, *(model.url for model in self._spec.models.values())]
        if self.ledger and host in map(address, urls) and not path.endswith(FREE_PATHS):
            raise unbudgeted(path)

    async def complete(self, request: ModelRequest) -> Reply:
        """Raises TicketEnded once the ticket's `stop` says why there is no answer."""
        run, api = self.admit(), request.api
        if tools := api.provider_tools(request.body):
            raise run.stop.halt_run(RunHalted(runs_at_provider(tools[0])))
        run.trace.calls.append(call := ModelCall(speaker=run.speaker(), sent=api.messages(request.body)))
        key = run.cache.next_key(request.hash())
        if answer := run.cache.earlier.get(key):
            reply, answered, call.cached, call.seconds = api.read(answer.result), request, True, answer.seconds
        else:
            with run.timing(call):
                reply, answered = await self._ask(run, call, request)
        offered = api.functions(request.body) if reply.tool_requests else {}
        record_reply(run, call, reply, self.pricing(answered.model, answered.endpoint), offered)
        if reply.reasoning:
            run.reasoning.setdefault(answered.endpoint, {}).update(reply.reasoning)
        if cut := why_prompt_was_cut(request, call):
            raise run.stop.end(Proposal(reason=Failure.PROVIDER, rationale=cut), StopReason.PROVIDER_FAILURE)
        if api.is_cached and answered is request and not call.cached:
            run.cache.added[key] = CachedAnswer(result=reply.data, model=call.model, seconds=call.seconds or 0)
        end_if_unusable(run, reply)
        return reply

    async def _ask(self, run: TicketRun, call: ModelCall, request: ModelRequest) -> tuple[Reply, ModelRequest]:
        try:
            return await self._sender.ask(run, call, request)
        except GaveUp as failure:
            raise failure.end(run.stop) from None
        except RunHalted as halt:
            raise run.stop.halt_run(halt) from None


def runs_at_provider(tool: str) -> str:
    return (
        f"The team gives its model {tool}, which runs at the provider or past tool interception, so it cannot be "
        "replayed safely. Replace it with a function tool, or leave it out of the team."
    )

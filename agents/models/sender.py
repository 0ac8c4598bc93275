"""Gets a model's reply to a request: within the budget and the rate limits, with retries, or from its fallback."""

import re
from collections.abc import Callable
from functools import partial
from time import monotonic

from secondchair.agents.models.apis.interface import Reply
from secondchair.agents.models.budget import USUAL_REPLY_TOKENS, BudgetLedger, BudgetSpent
from secondchair.agents.models.endpoint import Endpoint
from secondchair.agents.models.errors import ProviderError
from secondchair.agents.models.fallback import impatient, is_outage, rerouted
from secondchair.agents.models.http import HttpClient, proxy_for
from secondchair.agents.models.prices import Pricing
from secondchair.agents.models.prompt_bound import longest_prompt
from secondchair.agents.models.request import ModelRequest
from secondchair.agents.models.retry import GaveUp, with_retries
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.runtime.stop import RunHalted
from secondchair.agents.sandbox.access import granted, reaching
from secondchair.records import FinishReason, ModelCall
from secondchair.records.replay import FALLBACK_MARK
from secondchair.versions.spec import TeamSpec

OUTAGE_SECONDS = 30
"""For so long after a model answered no call, calls go straight to its fallback."""
OTHER_NAME = {"max_tokens": "max_completion_tokens", "temperature": None, "stream_options": None}


class Sender:
    def __init__(
        self,
        spec: TeamSpec,
        ledger: BudgetLedger | None,
        http: HttpClient,
        endpoint: Callable[[str, str], Endpoint],
        pricing: Callable[[str, str], Pricing | None],
    ) -> None:
        self._spec, self._ledger, self._http, self._endpoint, self._pricing = spec, ledger, http, endpoint, pricing

    async def ask(self, run: TicketRun, call: ModelCall, request: ModelRequest) -> tuple[Reply, ModelRequest]:
        """With the request that was answered. Raises GaveUp, or RunHalted if the budget does not allow it."""
        place = request.endpoint, request.model
        endpoint, fallback = self._endpoint(*place), self._spec.fallback_for(*place)
        if fallback is None:
            return await self._ask(run, call, request), request
        if (began := monotonic()) > endpoint.down_until:
            try:
                return await self._ask(run, call, impatient(request, self._spec.replay.timeout_seconds / 2)), request
            except GaveUp as failure:
                if not is_outage(failure.error):
                    raise
                if endpoint.last_success < began:
                    endpoint.down_until = monotonic() + OUTAGE_SECONDS
        other = rerouted(request, fallback, self._http.post)
        reply = await self._ask(run, call, other)
        call.model = f"{reply.model or other.model}{FALLBACK_MARK}"
        return reply, other

    async def _ask(self, run: TicketRun, call: ModelCall, request: ModelRequest) -> Reply:
        endpoint = self._endpoint(request.endpoint, request.model)
        once = partial(self._try_within_budget, self._ledger) if self._ledger else self._try
        attempt = partial(once, run, call, endpoint, request)
        with granted(reaching(request.endpoint, proxy_for(request.url))):
            return await with_retries(attempt, run, call, endpoint, self._spec.replay.retries)

    async def _try(
        self, run: TicketRun, call: ModelCall, endpoint: Endpoint, asked: ModelRequest, limit: int | None = None
    ) -> Reply:
        """`limit` replaces the team's own limit on the reply."""
        body = asked.api.completed(asked.body, run.reasoning.get(asked.endpoint, {}))
        body = asked.api.with_reply_limit(body, limit) if limit else body
        while True:
            renamed = {key: name for key, name in endpoint.renamed.items() if key in body and self._is_ours(key, asked)}
            kept = {name: value for key, value in body.items() if (name := renamed.get(key, key))} if renamed else body
            request = asked.with_body(kept)
            cost = endpoint.header_limits.cost(len(request.content), request.api.reply_limit(request.body))
            try:
                send = partial(request.post, request.url, request.headers, request.content)
                reply = request.read((await endpoint.post(run, call, send, cost)).text)
            except ProviderError as error:
                named = (key for key in OTHER_NAME if key in kept and key in str(error) and self._is_ours(key, asked))
                if error.status not in (400, 422) or not (key := next(named, None)) or key in renamed:
                    raise
                if (name := OTHER_NAME[key]) and not _is_renaming(name, error):
                    raise
                endpoint.renamed[key] = name
            else:
                endpoint.header_limits.note_usage(len(request.content), reply.usage)
                return reply

    def _is_ours(self, key: str, asked: ModelRequest) -> bool:
        """Whether Secondchair chose this key of the request. The team's own are never changed."""
        if key not in asked.body:
            return True
        models = [model for model in self._spec.models.values() if model.serves(asked.endpoint, asked.model)]
        is_stated = key == "temperature" and any(model.temperature is not None for model in models)
        return not (self._spec.factory or is_stated)

    async def _try_within_budget(
        self, ledger: BudgetLedger, run: TicketRun, call: ModelCall, endpoint: Endpoint, request: ModelRequest
    ) -> Reply:
        own_limit, tier = request.api.reply_limit(request.body), request.body.get("service_tier")
        pricing = ledger.pricing(request.model, self._pricing(request.model, request.endpoint))
        prompt, choices = longest_prompt(run, request), request.body.get("n") or 1
        price = pricing.highest(prompt, tier)
        with run.deadline.paused():
            reservation = await ledger.reserve(price, prompt.prompt, own_limit, choices)
        limit, cost = None if reservation.reply_tokens == own_limit else reservation.reply_tokens, reservation.amount
        is_lowered = reservation.reply_tokens < (own_limit or USUAL_REPLY_TOKENS)
        try:
            reply = await self._try(run, call, endpoint, request, limit)
            if reply.usage.prompt:
                ledger.note_reply(reservation, reply.usage.completion // choices)
                cost = pricing.cost(reply.usage, reply.data.get("service_tier") or tier)
        except ProviderError as error:
            cost = cost if error.may_be_billed else 0
            if is_lowered and error.status == 400 and "token" in str(error):  # such as under a budget for thinking
                raise BudgetSpent from None
            raise
        finally:
            ledger.settle(reservation, cost)
        if limit and reply.finish_reason is FinishReason.LENGTH:  # not the team's doing, so not its outcome
            too_long = f"Under a budget a reply may have {USUAL_REPLY_TOKENS:,} tokens, and one needed more."
            raise BudgetSpent if is_lowered else RunHalted(f"{too_long} Set max_tokens.")
        return reply


def _is_renaming(name: str, error: ProviderError) -> bool:
    """As opposed to a complaint about its value."""
    return bool(re.search(f"{name}|unsupported|not supported|unknown", str(error), re.I))

"""A team behind an HTTP endpoint that its owner has declared a dry run."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, Json, ValidationError

from secondchair.agents.adapters.declared_tools import actions_of, declared_tools
from secondchair.agents.adapters.interface import Action, Adapter, Services
from secondchair.agents.models.budget import Budget
from secondchair.agents.models.gateway import Gateway
from secondchair.agents.models.retry import GaveUp, with_retries
from secondchair.agents.runtime.answer import AnswerReader
from secondchair.agents.runtime.context import TICKET_SOURCE, TicketRun
from secondchair.agents.runtime.team import WHOLE_TEAM, Team
from secondchair.agents.tools.interceptor import Interceptor
from secondchair.config import Config
from secondchair.config.teams import HttpTeam
from secondchair.config.tools import ActionTool
from secondchair.errors import ConfigError
from secondchair.records import Message, ModelCall, Proposal, Reason, StopReason
from secondchair.versions.spec import TeamSpec


class HttpAdapter(Adapter[HttpTeam]):
    caveats = ("This team is a service. That it acted on nothing, and had no hindsight, rests on its config alone.",)

    def complete_spec(self, spec: TeamSpec, config: Config) -> TeamSpec:
        actions = {name: tool for name, tool in config.tools.items() if isinstance(tool, ActionTool)}
        return replace(spec, api_key_env=self.settings.api_key_env, reported_actions=actions)

    async def actions(self, spec: TeamSpec) -> dict[str, Action]:
        return actions_of(declared_tools(spec.actions))

    def budget_problem(self, spec: TeamSpec, budget: Budget) -> str:
        return "What a service spends cannot be seen, so a budget cannot be kept. Use --limit N."

    async def build(self, spec: TeamSpec, services: Services) -> Team:
        key = os.environ.get(spec.api_key_env or "", "").strip()
        if spec.api_key_env and not key:
            raise ConfigError(f"teams.{spec.name}: the environment variable {spec.api_key_env} is not set.")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        reader = AnswerReader(spec.decisions, self.settings.answer)
        return _Service(self.settings.url, headers, reader, spec.replay.retries, services.gateway, services.interceptor)


class _Call(BaseModel):
    tool: str = Field(validation_alias=AliasChoices("tool", "name"))
    arguments: dict[str, Any] | Json[dict[str, Any]] = Field(default_factory=dict)


class _Usage(BaseModel):
    prompt_tokens: int = Field(0, ge=0, lt=2**31, validation_alias=AliasChoices("prompt_tokens", "input_tokens"))
    completion_tokens: int = Field(
        0, ge=0, lt=2**31, validation_alias=AliasChoices("completion_tokens", "output_tokens")
    )


class _Reported(BaseModel):
    """What a service may say of its own run, beside its answer."""

    actions: list[_Call] | None = None
    usage: _Usage | None = None
    model: str | None = None


@dataclass(frozen=True)
class _Service(Team):
    url: str
    headers: dict[str, str] = field(repr=False)
    reader: AnswerReader
    retries: int
    gateway: Gateway
    interceptor: Interceptor

    async def decide(self, run: TicketRun) -> Proposal:
        ticket, trace = run.ticket, run.trace
        arrival = ticket.opened_at and f"{ticket.opened_at.isoformat()}Z"
        seen = {"text": ticket.text, "fields": dict(ticket.fields), "segment": ticket.segment}
        body = {"id": ticket.id, "opened_at": arrival, **seen, "dry_run": True}
        sent = Message(role="user", name=TICKET_SOURCE, content=json.dumps(body, ensure_ascii=False))
        trace.calls.append(call := ModelCall(speaker=WHOLE_TEAM, sent=[sent]))
        with run.timing(call):
            reply = call.reply = await self._post(run, call, json.dumps(body).encode())
        trace.say("service", reply)
        trace.turns, trace.stop_reason = 1, StopReason.ANSWERED
        invalid = Proposal(reason=Reason.INVALID_ANSWER, rationale="The response holds no decision.")
        proposal = self.reader.read_own(reply, ticket.render()) or invalid
        return self._with_report(proposal, reply, call)

    async def _post(self, run: TicketRun, call: ModelCall, content: bytes) -> str:
        """Within the rate limits, and with retries."""
        endpoint = self.gateway.endpoint(self.url)
        once = partial(endpoint.post, run, call, partial(self.gateway.http.post, self.url, self.headers, content))
        try:
            return (await with_retries(once, run, call, endpoint, self.retries)).text
        except GaveUp as failure:
            raise failure.end(run.stop) from None

    def _with_report(self, proposal: Proposal, reply: str, call: ModelCall) -> Proposal:
        """The report is read from the whole response, or else from the answer within it."""
        whole = {}
        with suppress(ValueError, RecursionError):
            whole = found if isinstance(found := json.loads(reply), dict) else {}
        try:
            reported = _Reported.model_validate((proposal.details or {}) | whole)
        except ValidationError as error:
            return Proposal(
                reason=Reason.INVALID_ANSWER, rationale=f"Its {error.errors()[0]['loc'][0]} cannot be read."
            )
        usage, call.model = reported.usage or _Usage(), reported.model or None
        call.prompt_tokens, call.completion_tokens = usage.prompt_tokens, usage.completion_tokens
        for action in reported.actions or ():
            self.interceptor.call_now(action.tool, action.arguments, bool)
        details = {key: value for key, value in (proposal.details or {}).items() if key not in _Reported.model_fields}
        return replace(proposal, details=details)

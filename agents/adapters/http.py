"""A team behind an HTTP endpoint that its owner has declared a dry run."""

import json
import os
import time
from dataclasses import dataclass, field, replace
from functools import partial

from secondchair.agents.adapters.interface import Adapter, Services
from secondchair.agents.models.budget import Budget
from secondchair.agents.models.gateway import Gateway
from secondchair.agents.runtime.answer import read_own_answer
from secondchair.agents.runtime.context import TICKET_SOURCE, TicketRun
from secondchair.agents.runtime.team import WHOLE_TEAM, Team
from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.config.teams import HttpTeam
from secondchair.errors import ConfigError
from secondchair.records import Message, ModelCall, Proposal, Reason, StopReason
from secondchair.versions.spec import TeamSpec


class HttpAdapter(Adapter[HttpTeam]):
    likely_modules = ("secondchair.agents.models.http",)
    caveats = ("This team is a service. That it acted on nothing, and had no hindsight, rests on its config alone.",)

    def complete_spec(self, spec: TeamSpec, config: Config) -> TeamSpec:
        return replace(spec, api_key_env=self.settings.api_key_env)

    def budget_problem(self, spec: TeamSpec, budget: Budget) -> str:
        return "What a service spends cannot be seen, so a budget cannot be kept. Use --limit N."

    async def build(self, spec: TeamSpec, services: Services) -> Team:
        key = os.environ.get(spec.api_key_env or "", "").strip()
        if spec.api_key_env and not key:
            raise ConfigError(f"teams.{spec.name}: the environment variable {spec.api_key_env} is not set.")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return _Service(self.settings.url, headers, spec.decisions, services.gateway)


@dataclass(frozen=True)
class _Service(Team):
    url: str
    headers: dict[str, str] = field(repr=False)
    decisions: Decisions
    gateway: Gateway

    async def decide(self, run: TicketRun) -> Proposal:
        ticket, trace, started = run.ticket, run.trace, time.monotonic()
        body = {"text": ticket.text, "fields": dict(ticket.fields), "segment": ticket.segment, "dry_run": True}
        sent = Message(role="user", name=TICKET_SOURCE, content=json.dumps(body, ensure_ascii=False))
        trace.calls.append(call := ModelCall(speaker=WHOLE_TEAM, sent=[sent]))
        post = partial(self.gateway.http.post, self.url, self.headers, body)
        reply = call.reply = await self.gateway.send(run, call, self.url, post)
        call.seconds = round(time.monotonic() - started, 4)
        trace.say("service", reply)
        trace.turns, trace.stop_reason = 1, StopReason.ANSWERED
        invalid = Proposal(reason=Reason.INVALID_ANSWER, rationale="The response holds no decision.")
        return read_own_answer(reply, ticket.render(), self.decisions) or invalid

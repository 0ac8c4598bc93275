"""A team behind an HTTP endpoint that its owner has declared a dry run."""

import json
import os
import time

from autogen_core import CancellationToken

from secondchair.agents.answer import read_own_answer
from secondchair.agents.calls import begin_call
from secondchair.agents.retrying import persist
from secondchair.agents.trace import TICKET_SOURCE, Trace
from secondchair.blueprint import Blueprint
from secondchair.config.teams import HttpTeam
from secondchair.errors import ConfigError
from secondchair.records import Proposal, Reason


class Service:
    def __init__(self, blueprint: Blueprint, settings: HttpTeam) -> None:
        self._url, self._decisions = settings.url, blueprint.decisions
        key = os.environ.get(settings.api_key_env or "", "").strip()
        if settings.api_key_env and not key:
            raise ConfigError(f"teams.{blueprint.name}: the environment variable {settings.api_key_env} is not set.")
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    async def __call__(self, trace: Trace, token: CancellationToken) -> Proposal:
        ticket, started = trace.ticket, time.monotonic()
        body = {"text": ticket.text, "fields": dict(ticket.fields), "segment": ticket.segment, "dry_run": True}
        call = begin_call(
            trace, [{"role": "user", "name": TICKET_SOURCE, "content": json.dumps(body, ensure_ascii=False)}]
        )

        reply = await persist(self._url, lambda: trace.supplies.post(self._url, self._headers, body), trace, call)
        call |= {"reply": reply, "seconds": round(time.monotonic() - started, 4)}
        trace.say("service", "message", reply)
        trace.turns, trace.stop_reason = 1, "answered"
        invalid = Proposal(reason=Reason.INVALID_ANSWER, rationale="The response holds no decision.")
        return read_own_answer(reply, ticket.render(), self._decisions) or invalid

"""Replays one ticket, within its time limit, and packs up the result."""

import asyncio
import contextvars
import json
from dataclasses import replace

from autogen_core import CancellationToken

from secondchair.agents.faults import describe
from secondchair.agents.teams import Decide
from secondchair.agents.trace import CURRENT, Halt, Trace
from secondchair.blueprint import Blueprint
from secondchair.records import Failure, Proposal, Replay, Ticket
from secondchair.redaction import Redactor


class Replayer:
    def __init__(self, decide: Decide, blueprint: Blueprint) -> None:
        self._decide = decide
        self._timeout = blueprint.replay.timeout_seconds
        self._max_tokens: int = getattr(blueprint.team, "max_tokens", 0)
        self.redact = Redactor(filter(None, (model.key_variable for model in blueprint.models.values())))

    async def replay(self, ticket: Ticket) -> Replay:
        """Raises Halt if the fault is not this ticket's."""
        clock = asyncio.get_running_loop().time
        started, token = clock(), CancellationToken()
        trace = Trace(ticket, started + self._timeout, self._max_tokens)
        context = contextvars.copy_context()
        context.run(CURRENT.set, trace)
        task = asyncio.create_task(self._guarded(trace, token), context=context)
        while not task.done() and (left := trace.deadline - clock()) > 0:
            await asyncio.wait([task], timeout=left)
        if not task.done():
            late = f"No answer within {self._timeout:g} s (replay.timeout_seconds)."
            trace.end(Proposal(reason=Failure.TIMEOUT, rationale=late), "timeout")
            token.cancel()  # cancelling only the task would wait for the model call to end
            task.cancel()
        if trace.halt:
            raise Halt(self.redact(str(trace.halt)))
        return self._pack(trace, trace.ending or task.result(), clock() - started)

    async def _guarded(self, trace: Trace, token: CancellationToken) -> Proposal:
        try:
            return await self._decide(trace, token)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            # AutoGen puts the whole traceback in the message.
            crash = Proposal(reason=Failure.CRASH, rationale=describe(error).partition("\nTraceback")[0])
            trace.end(crash, "crash")
            return crash

    def _pack(self, trace: Trace, proposal: Proposal, seconds: float) -> Replay:
        models = dict.fromkeys(filter(None, (call.get("model") for call in trace.calls)))
        return Replay(
            ticket_id=trace.ticket.id,
            proposal=replace(proposal, rationale=self._storable(proposal.rationale)),
            transcript=self._storable(json.dumps(trace.transcript, ensure_ascii=False)),
            calls=self._storable(json.dumps(trace.calls, ensure_ascii=False)),
            turns=trace.turns,
            prompt_tokens=trace.tokens("prompt"),
            completion_tokens=trace.tokens("completion"),
            seconds=seconds,
            stop_reason=self._storable(trace.stop_reason),
            model=self._storable(", ".join(map(str, models))) or None,
        )

    def _storable(self, text: str) -> str:
        """A model can emit half of a surrogate pair, which is not valid UTF-8."""
        return self.redact(text).encode(errors="replace").decode()

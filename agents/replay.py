"""Replays one ticket, within its time limit, and packs up the result."""

import asyncio
import contextvars
import json
from dataclasses import replace

from autogen_core import CancellationToken

from secondchair.agents.faults import describe, is_kernel_refusal
from secondchair.agents.restraint import Restraint
from secondchair.agents.teams import Decide
from secondchair.agents.trace import CURRENT, Halt, Trace
from secondchair.agents.wall.access import DECLARE, STRAYS
from secondchair.blueprint import Blueprint
from secondchair.records import Failure, Proposal, Replay, Ticket
from secondchair.redaction import Redactor


class Replayer:
    def __init__(self, decide: Decide, blueprint: Blueprint) -> None:
        self._decide, self._restrain = decide, Restraint(blueprint)
        self._timeout, self._retries = blueprint.replay.timeout_seconds, blueprint.replay.retries
        self._max_tokens: int = getattr(blueprint.team, "max_tokens", 0)
        self._redact = Redactor(blueprint.key_variables)

    async def replay(self, ticket: Ticket) -> Replay:
        """Raises Halt if the fault is not this ticket's."""
        clock = asyncio.get_running_loop().time
        started, token = clock(), CancellationToken()
        trace = Trace(ticket, started + self._timeout, self._max_tokens, self._retries)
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
        while STRAYS:
            trace.block("team", f"After an earlier ticket had ended: {STRAYS.pop()}")
        trace.closed = True
        if trace.halt:
            raise Halt(self._redact(str(trace.halt)))
        return self._pack(trace, self._restrain(trace.ending or task.result(), trace), clock() - started)

    async def _guarded(self, trace: Trace, token: CancellationToken) -> Proposal:
        try:
            return await self._decide(trace, token)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            # AutoGen puts the whole traceback in the message.
            crash = Proposal(reason=Failure.CRASH, rationale=describe(error).partition("\nTraceback")[0])
            if is_kernel_refusal(error) and trace.ending is None:
                trace.block("team", f"The team was stopped by the kernel: {crash.rationale} {DECLARE}")
            trace.end(crash, "crash")
            return crash

    def _pack(self, trace: Trace, proposal: Proposal, seconds: float) -> Replay:
        models = dict.fromkeys(filter(None, (call.get("model") for call in trace.calls)))
        return Replay(
            proposal=replace(proposal, rationale=self._storable(proposal.rationale), cites=()),
            transcript=self._storable(json.dumps(trace.transcript, ensure_ascii=False)),
            calls=self._storable(json.dumps(trace.calls, ensure_ascii=False)),
            tools=self._storable(json.dumps(trace.tools, ensure_ascii=False)),
            turns=trace.turns,
            prompt_tokens=trace.tokens("prompt"),
            completion_tokens=trace.tokens("completion"),
            seconds=seconds,
            stop_reason=self._storable(trace.stop_reason),
            speakers=self._storable(json.dumps(trace.by_speaker())),
            model=self._storable(", ".join(map(str, models))) or None,
        )

    def _storable(self, text: str) -> str:
        """A model can emit half of a surrogate pair, which is not valid UTF-8."""
        return self._redact(text).encode(errors="replace").decode()

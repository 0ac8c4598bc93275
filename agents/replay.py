"""Replays one ticket, within its time limit, and packs up the result."""

import asyncio
import contextvars
import json
import time
from dataclasses import replace

from autogen_core import CancellationToken

from secondchair.agents.faults import describe, is_kernel_refusal
from secondchair.agents.restraint import Restraint
from secondchair.agents.supplies import Supplies
from secondchair.agents.teams import Decide
from secondchair.agents.trace import CURRENT, Trace
from secondchair.agents.wall.access import DECLARE, STRAYS
from secondchair.agents.worker import Assignment, Job
from secondchair.masking import mask_ticket
from secondchair.records import Failure, Proposal, Replay
from secondchair.redaction import Redactor


class Replayer:
    def __init__(self, decide: Decide, assignment: Assignment, supplies: Supplies) -> None:
        blueprint = assignment.blueprint
        self._decide, self._restrain, self._supplies = decide, Restraint(blueprint), supplies
        self._timeout, self._retries = blueprint.replay.timeout_seconds, blueprint.replay.retries
        self._max_tokens: int = getattr(blueprint.team, "max_tokens", 0)
        self._redact, self._mask = Redactor(blueprint.key_variables), blueprint.replay.mask

    async def replay(self, job: Job) -> Replay:
        """Raises Halt if the fault is not this ticket's."""
        if (purse := self._supplies.purse) is None:
            return await self._replay(job)
        await purse.begin_ticket()
        try:
            return await self._replay(job)
        finally:
            purse.end_ticket()

    async def _replay(self, job: Job) -> Replay:
        clock = time.monotonic
        started, token = clock(), CancellationToken()
        ticket = mask_ticket(job.ticket) if self._mask else job.ticket
        trace = Trace(ticket, started + self._timeout, self._max_tokens, self._retries, self._supplies)
        for answers in job.cache:
            trace.cache |= json.loads(answers)
        context = contextvars.copy_context()
        context.run(CURRENT.set, trace)
        task = asyncio.create_task(self._guarded(trace, token), context=context)
        while not task.done() and ((left := trace.deadline - clock()) > 0 or trace.pauses):
            await asyncio.wait([task], timeout=left if left > 0 else 0.1)
        if not task.done():
            late = f"No answer within {self._timeout:g} s (replay.timeout_seconds)."
            trace.end(Proposal(reason=Failure.TIMEOUT, rationale=late), "timeout")
            token.cancel()  # cancelling only the task would wait for the model call to end
            task.cancel()
        while STRAYS:
            trace.block("team", f"After an earlier ticket had ended: {STRAYS.pop()}")
        trace.closed = True
        if trace.halt:
            raise type(trace.halt)(self._redact(str(trace.halt)))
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
        priced = [call for call in trace.calls if "cost" in call]
        return Replay(
            proposal=replace(proposal, rationale=_storable(self._redact(proposal.rationale)), cites=()),
            transcript=_storable(self._redact.as_json(trace.transcript)),
            calls=_storable(self._redact.as_json(trace.calls)),
            tools=_storable(self._redact.as_json(trace.tools)),
            answers=_storable(self._redact.as_json(trace.answers)),
            cost=sum(call["cost"] for call in priced) if priced else None,
            paid=sum(call["cost"] for call in priced if not call["cached"]) if priced else None,
            turns=trace.turns,
            prompt_tokens=trace.tokens("prompt"),
            completion_tokens=trace.tokens("completion"),
            seconds=seconds,
            stop_reason=_storable(self._redact(trace.stop_reason)),
            speakers=_storable(self._redact.as_json(trace.by_speaker())),
            model=_storable(self._redact(", ".join(map(str, models)))) or None,
        )


def _storable(text: str) -> str:
    """A model can emit half of a surrogate pair, which is not valid UTF-8."""
    return text.encode(errors="replace").decode()

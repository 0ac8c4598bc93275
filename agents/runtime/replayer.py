"""Runs one ticket through a team, within its time limit."""

import asyncio
import contextvars
from collections.abc import Mapping
from copy import copy
from dataclasses import replace

from secondchair.agents.runtime.answer_cache import AnswerCache
from secondchair.agents.runtime.blocked import BLOCKED_WITHOUT_TICKET, DECLARE, is_kernel_refusal, record_blocked
from secondchair.agents.runtime.context import CURRENT_RUN, TicketRun
from secondchair.agents.runtime.deadline import Deadline
from secondchair.agents.runtime.guardrails import Guardrails
from secondchair.agents.runtime.rendering import describe_error
from secondchair.agents.runtime.team import WHOLE_TEAM, Team
from secondchair.privacy.pii import mask_ticket
from secondchair.privacy.secrets import Redactor
from secondchair.records import CachedAnswer, Failure, Proposal, Replay, StopReason, Ticket
from secondchair.versions.spec import TeamSpec

PAUSED_POLL_SECONDS = 0.1


class Replayer:
    def __init__(self, team: Team, spec: TeamSpec) -> None:
        self._team, self._guardrails, self._redact = (
            team,
            Guardrails(spec, team.tool_names),
            Redactor(spec.key_variables),
        )
        self._timeout, self._mask = spec.replay.timeout_seconds, spec.replay.mask

    async def replay(self, ticket: Ticket, cached: Mapping[str, CachedAnswer]) -> Replay:
        """Raises RunHalted if the fault is not this ticket's."""
        run = TicketRun(
            ticket=mask_ticket(ticket) if self._mask else ticket,
            deadline=Deadline(self._timeout),
            cache=AnswerCache(cached),
            speaker=self._team.speaker,
        )
        context = contextvars.copy_context()
        context.run(CURRENT_RUN.set, run)
        task = asyncio.create_task(self._decide(run), context=context)
        while not (task.done() or run.deadline.has_passed):
            await asyncio.wait([task], timeout=max(run.deadline.seconds_left, PAUSED_POLL_SECONDS))
        if not task.done():
            late = f"No answer within {self._timeout:g} s (replay.timeout_seconds)."
            run.stop.end(Proposal(reason=Failure.TIMEOUT, rationale=late), StopReason.TIMEOUT)
            run.stop.cancel()
            task.cancel()
        while BLOCKED_WITHOUT_TICKET:
            record_blocked(run, WHOLE_TEAM, f"After an earlier ticket had ended: {BLOCKED_WITHOUT_TICKET.pop()}")
        run.is_over = True
        if run.stop.halt:
            raise run.stop.halt.rewritten(self._redact)
        proposal = self._guardrails.apply(
            run.stop.proposal or task.result(), run.trace, stopped=bool(run.stop.proposal)
        )
        return self._redacted(run, proposal)

    async def _decide(self, run: TicketRun) -> Proposal:
        try:
            return await self._team.decide(run)
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            # A framework may put the whole traceback in the message.
            crash = Proposal(reason=Failure.CRASH, rationale=describe_error(error).partition("\nTraceback")[0])
            if is_kernel_refusal(error) and run.stop.proposal is None:
                record_blocked(run, WHOLE_TEAM, f"The team was stopped by the kernel: {crash.rationale} {DECLARE}")
            run.stop.end(crash, StopReason.CRASH)
            return crash

    def _redacted(self, run: TicketRun, proposal: Proposal) -> Replay:
        """It copies the records, since a team that timed out may still be adding to them."""
        trace = run.trace
        is_explained = run.stop.reason is StopReason.CRASH and trace.stop_reason is StopReason.TOKEN_LIMIT
        rationale, details, stop_reason, transcript, calls, tools, answers = self._redact.within(
            (
                proposal.rationale,
                proposal.details or {},
                str(trace.stop_reason if is_explained else run.stop.reason or trace.stop_reason),
                trace.transcript.copy(),
                list(map(copy, (*trace.earlier_calls, *trace.calls))),
                list(map(copy, trace.tools)),
                run.cache.added.copy(),
            )
        )
        return Replay(
            proposal=replace(proposal, rationale=rationale, cites=(), details=details),
            transcript=transcript,
            calls=calls,
            tools=tools,
            answers=answers,
            turns=trace.turns,
            seconds=run.seconds,
            stop_reason=stop_reason,
        )

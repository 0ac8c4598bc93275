"""Runs an AutoGen team on a ticket, and reads the proposal from what its agents said."""

from collections.abc import Callable

from autogen_agentchat.base import TaskResult, Team
from autogen_agentchat.messages import BaseAgentEvent, BaseChatMessage, TextMessage
from autogen_core import CancellationToken

from secondchair.agents.answer import read_answer
from secondchair.agents.trace import Trace
from secondchair.config.decisions import Decisions
from secondchair.records import Proposal, Reason

TICKET_SOURCE = "user"


class Conversation:
    """Keeps idle copies of a team: one that has been reset is several times cheaper than a new one."""

    def __init__(self, build: Callable[[], Team], decisions: Decisions, *, decider: str | None, one_pass: bool) -> None:
        self._build, self._decisions = build, decisions
        self._decider, self._one_pass = decider, one_pass
        self._idle = [build()]

    async def __call__(self, trace: Trace, token: CancellationToken) -> Proposal:
        team = self._idle.pop() if self._idle else self._build()
        task = TextMessage(source=TICKET_SOURCE, content=trace.ticket.render())
        last: BaseChatMessage | None = None
        async for event in team.run_stream(task=task, cancellation_token=token, output_task_messages=False):
            if isinstance(event, BaseChatMessage):
                last = event
                trace.turns += 1
                trace.say(event.source, "message", event.to_text())
            elif isinstance(event, BaseAgentEvent):
                trace.say(event.source, "event", event.to_text())
            elif isinstance(event, TaskResult):
                trace.stop_reason = trace.stop_reason or event.stop_reason or ""
        await team.reset()
        self._idle.append(team)  # a team that raised is dropped, with whatever state it has
        return self._proposal(last, trace)

    def _proposal(self, last: BaseChatMessage | None, trace: Trace) -> Proposal:
        decides = last is not None and self._decider in (None, last.source)
        reply = last.to_text() if last and decides else ""
        if proposal := read_answer(reply, trace.ticket.render(), self._decisions):
            trace.stop_reason = "answered"
            return proposal
        if trace.calls and trace.calls[-1].get("finish_reason") == "length":
            trace.stop_reason = "token_limit"
            return Proposal(reason=Reason.NO_CONCLUSION, rationale="The reply was cut off at its token limit.")
        trace.stop_reason = "turn_limit"
        if self._one_pass and reply.strip():
            return Proposal(reason=Reason.INVALID_ANSWER, rationale="The last message holds no JSON answer.")
        return Proposal(reason=Reason.NO_CONCLUSION, rationale="The turns ran out before an answer.")

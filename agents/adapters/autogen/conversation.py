"""Runs an AutoGen team on a ticket, and reads the proposal from what its agents said."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

from autogen_agentchat.base import TaskResult, Team
from autogen_agentchat.messages import (
    BaseChatMessage,
    StructuredMessage,
    TextMessage,
    ThoughtEvent,
    ToolCallSummaryMessage,
)
from autogen_core import CancellationToken

from secondchair.agents.adapters.autogen.internals.chat_agents import hit_turn_limit
from secondchair.agents.runtime.context import TICKET_SOURCE, TicketRun
from secondchair.agents.runtime.trace import Trace
from secondchair.records import Proposal, Reason, StopReason, Ticket, TurnKind

EMPTY_REPLIES = 3
type ReadAnswer = Callable[[str, str], Proposal | None]
"""Finds the answer in a reply, given the ticket."""


@dataclass
class Conversation:
    ticket: Ticket
    trace: Trace
    replies: list[tuple[str, str]] = field(default_factory=list)
    """Each agent's own words, in order. A tool's output is nobody's answer."""
    result: TaskResult | None = None

    @classmethod
    def of_result(cls, result: TaskResult, run: TicketRun) -> Self:
        """Of a team that the user's own function has run."""
        conversation = cls(run.ticket, run.trace)
        for message in result.messages:
            if isinstance(message, BaseChatMessage) and message.source != TICKET_SOURCE:
                run.trace.say(message.source, conversation.add(message))
        return conversation

    def add(self, message: BaseChatMessage) -> str:
        structured = isinstance(message, StructuredMessage)
        text = message.content.model_dump_json() if structured else message.to_text()  # type: ignore[attr-defined]
        self.replies.append((message.source, "(tool results)" if isinstance(message, ToolCallSummaryMessage) else text))
        self.trace.turns += 1
        return text

    def proposal(self, read: ReadAnswer, decider: str | None) -> Proposal:
        """From the last reply of the decider, or of any agent if none is named."""
        reply = next((text for speaker, text in reversed(self.replies) if decider in (None, speaker)), "")
        answer = read(reply, self.ticket.render())
        proposal, stop_reason = (answer, StopReason.ANSWERED) if answer else self._why_no_answer(reply)
        self.trace.stop_reason = self.trace.stop_reason or stop_reason
        return proposal

    def _why_no_answer(self, reply: str) -> tuple[Proposal, str]:
        if self.trace.calls and self.trace.calls[-1].finish_reason == "length":
            cut_off = Proposal(reason=Reason.NO_CONCLUSION, rationale="The reply was cut off at its token limit.")
            return cut_off, StopReason.TOKEN_LIMIT
        ran_out = self.result is not None and hit_turn_limit(self.result)
        stop_reason = StopReason.TURN_LIMIT if ran_out else (self.result and self.result.stop_reason) or ""
        went_round = len({speaker for speaker, _ in self.replies}) < len(self.replies)
        if not reply.strip() or (ran_out and went_round):
            return Proposal(reason=Reason.NO_CONCLUSION, rationale="The turns ran out before an answer."), stop_reason
        return Proposal(reason=Reason.INVALID_ANSWER, rationale="The last message holds no JSON answer."), stop_reason


async def converse(team: Team, run: TicketRun, max_turns: int) -> Conversation:
    conversation, empty, token = Conversation(run.ticket, run.trace), 0, CancellationToken()
    run.stop.on_cancel.append(token.cancel)  # cancelling only the task would wait for the model call to end
    task = TextMessage(source=TICKET_SOURCE, content=run.ticket.render())
    async for event in team.run_stream(task=task, cancellation_token=token, output_task_messages=False):
        if isinstance(event, BaseChatMessage) and event.source != TICKET_SOURCE:
            text = conversation.add(event)
            empty = 0 if text.strip() else empty + 1
            if not isinstance(event, ToolCallSummaryMessage):  # the interceptor has recorded those
                run.trace.say(event.source, text)
            if empty >= EMPTY_REPLIES or run.trace.turns > max_turns:
                why = f"{EMPTY_REPLIES} replies in a row were empty." if empty else f"No answer in {max_turns} turns."
                reason = StopReason.EMPTY_REPLIES if empty else StopReason.TURN_LIMIT
                run.stop.end(Proposal(reason=Reason.NO_CONCLUSION, rationale=why), reason)
                run.stop.cancel()
        elif isinstance(event, ThoughtEvent):
            run.trace.say(event.source, event.content, TurnKind.THOUGHT)
        elif isinstance(event, TaskResult):
            conversation.result = event
    return conversation

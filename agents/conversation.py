"""Runs an AutoGen team on a ticket, and reads the proposal from what its agents said."""

from collections.abc import Callable
from dataclasses import dataclass, field

from autogen_agentchat.base import TaskResult, Team
from autogen_agentchat.messages import (
    BaseChatMessage,
    StructuredMessage,
    TextMessage,
    ThoughtEvent,
    ToolCallSummaryMessage,
)
from autogen_core import CancellationToken

from secondchair.agents.trace import TICKET_SOURCE, Trace
from secondchair.records import Proposal, Reason

EMPTY_REPLIES = 3
Read = Callable[[str, str], Proposal | None]
"""Finds the answer in a reply, given the ticket."""


@dataclass
class Conversation:
    replies: list[tuple[str, str]] = field(default_factory=list)
    """Each agent's own words, in order. A tool's output is nobody's answer."""
    stop_reason: str = ""

    def hear(self, message: BaseChatMessage) -> str:
        structured = isinstance(message, StructuredMessage)
        text = message.content.model_dump_json() if structured else message.to_text()  # type: ignore[attr-defined]
        self.replies.append((message.source, "(tool results)" if isinstance(message, ToolCallSummaryMessage) else text))
        return text

    def proposal(self, trace: Trace, read: Read, decider: str | None) -> Proposal:
        reply = next((text for speaker, text in reversed(self.replies) if decider in (None, speaker)), "")
        if proposal := read(reply, trace.ticket.render()):
            trace.stop_reason = trace.stop_reason or "answered"
            return proposal
        if trace.calls and trace.calls[-1].get("finish_reason") == "length":
            trace.stop_reason = trace.stop_reason or "token_limit"
            return Proposal(reason=Reason.NO_CONCLUSION, rationale="The reply was cut off at its token limit.")
        ran_out = self.stop_reason.startswith("Maximum number of")
        trace.stop_reason = trace.stop_reason or ("turn_limit" if ran_out else self.stop_reason)
        went_round = len({speaker for speaker, _ in self.replies}) < len(self.replies)
        if not reply.strip() or (ran_out and went_round):
            return Proposal(reason=Reason.NO_CONCLUSION, rationale="The turns ran out before an answer.")
        return Proposal(reason=Reason.INVALID_ANSWER, rationale="The last message holds no JSON answer.")


async def converse(team: Team, trace: Trace, token: CancellationToken, max_turns: int) -> Conversation:
    conversation, empty = Conversation(), 0
    task = TextMessage(source=TICKET_SOURCE, content=trace.ticket.render())
    async for event in team.run_stream(task=task, cancellation_token=token, output_task_messages=False):
        if isinstance(event, BaseChatMessage) and event.source != TICKET_SOURCE:
            text = conversation.hear(event)
            trace.turns += 1
            empty = 0 if text.strip() else empty + 1
            if not isinstance(event, ToolCallSummaryMessage):  # the toolbox has recorded those
                trace.say(event.source, "message", text)
            if empty >= EMPTY_REPLIES or trace.turns > max_turns:
                why = f"{EMPTY_REPLIES} replies in a row were empty." if empty else f"No answer in {max_turns} turns."
                trace.end(
                    Proposal(reason=Reason.NO_CONCLUSION, rationale=why), "empty_replies" if empty else "turn_limit"
                )
                token.cancel()
        elif isinstance(event, ThoughtEvent):
            trace.say(event.source, "thought", event.content)
        elif isinstance(event, TaskResult):
            conversation.stop_reason = event.stop_reason or ""
    return conversation


class Reused:
    """Keeps idle copies of one of our own teams: one that has been reset is cheaper than a new one."""

    def __init__(
        self, build: Callable[[], Team], max_turns: int, conclude: Callable[[Conversation, Trace], Proposal]
    ) -> None:
        self._build, self._max_turns, self._conclude = build, max_turns, conclude
        self._idle = [build()]

    async def __call__(self, trace: Trace, token: CancellationToken) -> Proposal:
        team = self._idle.pop() if self._idle else self._build()
        conversation = await converse(team, trace, token, self._max_turns)
        if trace.ending is None:  # a team that was cut short is dropped, with whatever state it has
            await team.reset()
            self._idle.append(team)
        return self._conclude(conversation, trace)

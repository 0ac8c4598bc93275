"""Round-robin and selector teams, from the config."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import ChatAgent, Team
from autogen_agentchat.conditions import FunctionalTermination
from autogen_agentchat.messages import BaseAgentEvent, BaseChatMessage, TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat

from secondchair.agents.answer import read_answer
from secondchair.agents.clients import build_client
from secondchair.agents.conversation import Conversation, Reused
from secondchair.agents.declared_tools import declared_tool
from secondchair.agents.trace import CURRENT, TICKET_SOURCE, Trace
from secondchair.blueprint import Blueprint
from secondchair.blueprint.briefing import system_message
from secondchair.config.teams import AgentSettings, ChatTeam
from secondchair.records import Proposal, Reason

TOOL_ROUNDS = 5
Messages = Sequence[BaseAgentEvent | BaseChatMessage]


def chat_team(blueprint: Blueprint, settings: ChatTeam) -> Reused:
    chat = _Chat(blueprint, settings)
    return Reused(chat.build, settings.turns, chat.conclude)


class _Chat:
    def __init__(self, blueprint: Blueprint, settings: ChatTeam) -> None:
        self._blueprint, self._settings = blueprint, settings
        self._clients = {name: build_client(name, model) for name, model in blueprint.models.items()}
        self._tools = {name: declared_tool(name, tool) for name, tool in blueprint.tools.items()}
        self._read = partial(read_answer, decisions=blueprint.decisions)
        self._decider = settings.members[-1].name if settings.kind == "round_robin" else None

    def build(self) -> Team:
        settings = self._settings
        agents: list[ChatAgent | Team] = [self._agent(agent) for agent in settings.members]
        ends_early = settings.arbiter or settings.kind == "selector" or settings.turns > len(agents)
        stop = FunctionalTermination(self._is_settled) if ends_early else None
        if settings.kind == "selector":
            picker = self._clients[settings.model]
            return SelectorGroupChat(agents, picker, termination_condition=stop, max_turns=settings.turns)
        return RoundRobinGroupChat(agents, termination_condition=stop, max_turns=settings.turns)

    def conclude(self, conversation: Conversation, trace: Trace) -> Proposal:
        if not self._settings.agreement:
            return conversation.proposal(trace, self._read, self._decider)
        votes = {agent.name: conversation.proposal(trace, self._read, agent.name) for agent in self._settings.agents}
        if len({vote.decision for vote in votes.values()}) == 1:
            least_sure = min(votes.values(), key=lambda vote: vote.confidence or 0)
            return replace(least_sure, cites=tuple(name for vote in votes.values() for name in vote.cites))
        if self._settings.arbiter and (ruling := conversation.proposal(trace, self._read, self._decider)).decision:
            return ruling
        said = ", ".join(f"{name}: {vote.decision or 'no decision'}" for name, vote in votes.items())
        return Proposal(reason=Reason.CONFLICT, rationale=f"The agents differ ({said}), and no arbiter settled it.")

    def _agent(self, agent: AgentSettings) -> AssistantAgent:
        return AssistantAgent(
            agent.name,
            self._clients[agent.model or self._settings.model],
            description=agent.description or agent.instructions,
            system_message=system_message(agent, self._settings, self._blueprint.decisions, self._blueprint.policies),
            tools=[self._tools[name] for name in dict.fromkeys(agent.tools)],
            max_tool_iterations=TOOL_ROUNDS,
            reflect_on_tool_use=True,
        )

    async def _is_settled(self, messages: Messages) -> bool:
        last, trace = messages[-1], CURRENT.get()
        if last.source == TICKET_SOURCE or not isinstance(last, TextMessage):
            return False
        read = partial(self._read, ticket=trace.ticket.render())
        if not self._settings.agreement:
            return self._decider in (None, last.source) and read(last.content) is not None
        said = {turn["speaker"]: turn["text"] for turn in trace.transcript if turn["kind"] == "message"}
        votes = [read(text) for text in (said | {last.source: last.content}).values()]
        all_spoke = last.source == self._settings.agents[-1].name
        return all_spoke and len({vote and vote.decision for vote in votes}) == 1

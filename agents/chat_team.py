"""Round-robin and selector teams, from the config."""

from collections.abc import Sequence

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import ChatAgent, Team
from autogen_agentchat.conditions import FunctionalTermination
from autogen_agentchat.messages import BaseAgentEvent, BaseChatMessage
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat

from secondchair.agents.answer import read_answer
from secondchair.agents.clients import build_client
from secondchair.agents.conversation import TICKET_SOURCE, Conversation
from secondchair.agents.trace import CURRENT
from secondchair.blueprint import Blueprint
from secondchair.blueprint.briefing import system_message
from secondchair.config.teams import ChatTeam


def chat_team(blueprint: Blueprint, settings: ChatTeam) -> Conversation:
    decisions = blueprint.decisions
    clients = {name: build_client(name, model, blueprint.replay.retries) for name, model in blueprint.models.items()}
    decider = settings.agents[-1].name if settings.kind == "round_robin" else None
    one_pass = settings.kind == "round_robin" and settings.turns == len(settings.agents)

    async def answered(messages: Sequence[BaseAgentEvent | BaseChatMessage]) -> bool:
        last = messages[-1]
        if last.source == TICKET_SOURCE or decider not in (None, last.source):
            return False
        return read_answer(last.to_text(), CURRENT.get().ticket.render(), decisions) is not None

    def build() -> Team:
        agents: list[ChatAgent | Team] = [
            AssistantAgent(
                agent.name,
                clients[agent.model or settings.model],
                description=agent.description or agent.instructions,
                system_message=system_message(agent, settings, decisions),
            )
            for agent in settings.agents
        ]
        stop = None if one_pass else FunctionalTermination(answered)
        if settings.kind == "selector":
            picker = clients[settings.model]
            return SelectorGroupChat(agents, picker, termination_condition=stop, max_turns=settings.turns)
        return RoundRobinGroupChat(agents, termination_condition=stop, max_turns=settings.turns)

    return Conversation(build, decisions, decider=decider, one_pass=one_pass)

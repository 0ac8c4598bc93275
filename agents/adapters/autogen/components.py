"""Finds the agents, tools and model clients of a team, however they are nested."""

import re
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import Team
from autogen_core.models import ChatCompletionClient
from autogen_core.tools import BaseTool

from secondchair.agents.adapters.autogen.internals.chat_agents import system_prompt
from secondchair.agents.adapters.autogen.internals.model_clients import describe_client
from secondchair.hashing import digest
from secondchair.versions.keys import Key

MAX_OBJECTS = 20_000
LONGEST_LIST = 500
"""A longer list is taken to be data, and is not searched."""
MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.+Z-]+)?")


@dataclass
class Components:
    teams: list[Team] = field(default_factory=list)
    agents: list[BaseChatAgent] = field(default_factory=list)
    tools: list[BaseTool[Any, Any]] = field(default_factory=list)
    clients: list[ChatCompletionClient] = field(default_factory=list)

    def shares_state_with(self, other: Components) -> bool:
        return bool({*map(id, (*self.teams, *self.agents))} & {*map(id, (*other.teams, *other.agents))})

    def facts(self) -> dict[str, Any]:
        """What may have come from the environment rather than a file. Today's date in a prompt is no change."""
        prompts = {agent.name: MOMENT.sub("", system_prompt(agent)) for agent in self.agents}
        facts: dict[str, Any] = {Key.PROMPT.of(name): digest(text) for name, text in prompts.items() if text}
        clients = sorted({digest(describe_client(c)) for c in self.clients})
        return facts | ({Key.CLIENTS.of(): clients} if clients else {})


def find_components(root: object) -> Components:
    components, waiting, seen = Components(), [root], set[int]()
    kinds: dict[type, list[Any]] = {
        Team: components.teams,
        BaseChatAgent: components.agents,
        BaseTool: components.tools,
        ChatCompletionClient: components.clients,
    }
    while waiting and len(seen) < MAX_OBJECTS:
        if id(item := waiting.pop()) not in seen:
            seen.add(id(item))
            found = [members for kind, members in kinds.items() if kind in type(item).__mro__]
            for members in found:
                members.append(item)
            waiting += _inside(item)
    return components


def _inside(item: object) -> list[object]:
    if isinstance(item, dict | list | tuple | set):
        return list(item.values() if isinstance(item, dict) else item) if len(item) <= LONGEST_LIST else []
    is_foreign = type(item).__module__.partition(".")[0] in ("openai", "anthropic", "ollama", "asyncio", "logging")
    if is_foreign or isinstance(item, type | ModuleType | FunctionType):
        return []
    return list(getattr(item, "__dict__", {}).values())

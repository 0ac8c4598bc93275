"""Finds the agents, tools and model clients of a team, however they are nested."""

import re
from dataclasses import dataclass, field
from types import FunctionType, ModuleType
from typing import Any

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import Team
from autogen_core.models import ChatCompletionClient
from autogen_core.tools import BaseTool

from secondchair.agents.internals.clients import describe_client
from secondchair.agents.internals.members import system_prompt
from secondchair.text import digest

MAX_OBJECTS = 20_000
LONGEST_LIST = 500
"""A longer one is data."""
MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.+Z-]+)?")


@dataclass
class Parts:
    teams: list[Team] = field(default_factory=list)
    agents: list[BaseChatAgent] = field(default_factory=list)
    tools: list[BaseTool[Any, Any]] = field(default_factory=list)
    clients: list[ChatCompletionClient] = field(default_factory=list)

    def shares_state_with(self, other: Parts) -> bool:
        return bool({*map(id, (*self.teams, *self.agents))} & {*map(id, (*other.teams, *other.agents))})

    def facts(self) -> dict[str, Any]:
        """What may have come from the environment rather than a file. Today's date in a prompt is no change."""
        prompts = {agent.name: MOMENT.sub("", system_prompt(agent)) for agent in self.agents}
        facts: dict[str, Any] = {f"the prompt of {name}": digest(text) for name, text in prompts.items() if text}
        clients = sorted({digest(describe_client(c)) for c in self.clients})
        return facts | ({"the model clients' settings": clients} if clients else {})


def find_parts(root: object) -> Parts:
    parts, waiting, seen = Parts(), [root], set[int]()
    kinds: dict[type, list[Any]] = {
        Team: parts.teams, BaseChatAgent: parts.agents, BaseTool: parts.tools, ChatCompletionClient: parts.clients,
    }  # fmt: skip
    while waiting and len(seen) < MAX_OBJECTS:
        if id(item := waiting.pop()) not in seen:
            seen.add(id(item))
            found = [members for kind, members in kinds.items() if kind in type(item).__mro__]
            for members in found:
                members.append(item)
            waiting += _inside(item)
    return parts


def _inside(item: object) -> list[object]:
    if isinstance(item, dict | list | tuple | set):
        return list(item.values() if isinstance(item, dict) else item) if len(item) <= LONGEST_LIST else []
    is_foreign = type(item).__module__.partition(".")[0] in ("openai", "anthropic", "ollama", "asyncio", "logging")
    if is_foreign or isinstance(item, type | ModuleType | FunctionType):
        return []
    return list(getattr(item, "__dict__", {}).values())

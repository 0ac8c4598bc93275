"""Recognises AutoGen's objects among what a user's own code returns."""

import json
from collections.abc import Callable
from typing import Any

from autogen_agentchat.base import ChatAgent, TaskResult, Team
from autogen_core import ComponentLoader

from secondchair.agents.adapters.autogen.conversation import Conversation
from secondchair.agents.adapters.autogen.internals.chat_agents import team_of_one
from secondchair.agents.runtime.context import TicketRun

type AutoGenTeam = Team

MASKED_KEY = "**********"
"""What `dump_component` writes in place of a key."""


def as_team(built: object) -> AutoGenTeam | None:
    if isinstance(built, ChatAgent):
        return team_of_one(built)
    return built if isinstance(built, Team) else None


def as_conversation(result: object, run: TicketRun) -> Conversation | None:
    return Conversation.of_result(result, run) if isinstance(result, TaskResult) else None


def saved_component(text: str) -> Callable[[], Any]:
    """A factory for what `dump_component` saved as JSON. Its clients take their keys from the environment."""
    saved = json.loads(text, object_hook=lambda pairs: {k: v for k, v in pairs.items() if v != MASKED_KEY})
    return lambda: ComponentLoader.load_component(saved)

"""A user's own team, built afresh for every ticket, since what it remembers cannot be known."""

import asyncio
import dataclasses
import inspect
import json
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Self

from autogen_agentchat.base import ChatAgent, TaskResult, Team
from autogen_agentchat.messages import BaseChatMessage
from autogen_core import CancellationToken, ComponentLoader

from secondchair.agents.answer import read_own_answer, to_proposal
from secondchair.agents.conversation import Conversation, converse
from secondchair.agents.declared_tools import load, shadow_functions
from secondchair.agents.faults import describe
from secondchair.agents.internals.members import team_of_one
from secondchair.agents.internals.shortcuts import share_trusted_certificates
from secondchair.agents.parts import Parts, find_parts
from secondchair.agents.shadow import needs_declaring, refusal
from secondchair.agents.sources import Sources
from secondchair.agents.toolbox import Toolbox, as_text, declaration
from secondchair.agents.trace import TICKET_SOURCE, Trace
from secondchair.agents.wall.access import Access, granted
from secondchair.blueprint import Blueprint
from secondchair.config.teams import PythonTeam
from secondchair.errors import ConfigError, suggest
from secondchair.records import Proposal, Reason, Ticket
from secondchair.text import decode

MASKED_KEY = "**********"
"""What `dump_component` writes in place of a key."""


class SeenTicket(str):
    """What a function gets: the ticket as a team reads it, with its parts as attributes."""

    text: str
    fields: dict[str, str]
    segment: str

    @classmethod
    def of(cls, ticket: Ticket) -> Self:
        seen = cls(ticket.render())
        seen.text, seen.fields, seen.segment = ticket.text, dict(ticket.fields), ticket.segment
        return seen


class OwnTeam:
    def __init__(self, blueprint: Blueprint, settings: PythonTeam, toolbox: Toolbox, sources: Sources) -> None:
        self._blueprint, self._settings, self._toolbox, self._sources = blueprint, settings, toolbox, sources
        self._key = f"teams.{blueprint.name}.factory"
        self._read = partial(read_own_answer, decisions=blueprint.decisions)
        self._factory = self._load()
        self._reloaded: list[str] = []
        """The modules to import anew for each ticket, where they keep agents at their top level."""
        self.parts = Parts()
        self.facts: dict[str, Any] = {}

    async def inspect(self) -> None:
        """Builds it twice, with no ticket, and refuses what cannot be replayed safely."""
        try:
            self.parts, again = await self.build_parts(), await self.build_parts()
            if self.parts.shares_state_with(again):
                self._reloaded = self._sources.own_modules() or [self._settings.factory.partition(":")[0]]
                again = await self.build_parts()
        except ConfigError:
            raise
        except (Exception, SystemExit) as error:
            raise ConfigError(f"{self._key} failed: {describe(error)}") from None
        if self.parts.shares_state_with(again):
            raise ConfigError(f"{self._key} returns the same agents each time. Create them inside the factory.")
        self._check(self.parts)
        share_trusted_certificates()
        self.facts = {name: fact for name, fact in self.parts.facts().items() if again.facts().get(name) == fact}

    async def build_parts(self) -> Parts:
        return find_parts(await self._build())

    async def __call__(self, trace: Trace, token: CancellationToken) -> Proposal:
        built = await self._build()
        if isinstance(built, Team):
            conversation = await converse(built, trace, token, self._settings.turns)
            return conversation.proposal(trace, self._read, self._settings.decider)
        ticket = SeenTicket.of(trace.ticket)
        result = built(ticket) if inspect.iscoroutinefunction(built) else await asyncio.to_thread(built, ticket)
        return self._proposal(await result if inspect.isawaitable(result) else result, trace)

    def _load(self) -> Any:
        factory = self._settings.factory
        shadow_functions(self._toolbox, self._sources.own_modules)
        return self._component(factory) if factory.endswith(".json") else load(factory, self._key)

    def _component(self, file: str) -> Callable[[], Any]:
        try:
            text = decode((self._blueprint.folder / file).read_bytes())
            saved = json.loads(text, object_hook=lambda pairs: {k: v for k, v in pairs.items() if v != MASKED_KEY})
        except (OSError, ValueError) as error:
            raise ConfigError(f'{self._key}: "{file}" is not a JSON file that can be read: {error}') from None
        return lambda: ComponentLoader.load_component(saved)

    async def _build(self) -> Team | Callable[[SeenTicket], Any]:
        with granted(Access(building=True)):
            for module in self._reloaded:
                sys.modules.pop(module, None)
            built = self._load() if self._reloaded else self._factory
            if callable(built) and not _takes_a_ticket(built):
                built = await built if inspect.isawaitable(built := built()) else built
        if isinstance(built, ChatAgent):
            return team_of_one(built)
        if isinstance(built, Team) or (callable(built) and _takes_a_ticket(built)):
            return built  # type: ignore[no-any-return]
        raise ConfigError(
            f"{self._key} gave a {type(built).__name__}. It must give a team, an agent or a function of the ticket."
        )

    def _check(self, parts: Parts) -> None:
        if refusals := list(filter(None, map(refusal, parts.agents))):
            raise ConfigError("\n".join(refusals))
        names = {tool.name for tool in parts.tools if needs_declaring(tool)}
        if undeclared := sorted(names - self._toolbox.tools.keys()):
            raise ConfigError(f"teams.{self._blueprint.name} has undeclared tools. {declaration(undeclared)}")
        agents = [agent.name for agent in parts.agents]
        for name in filter(None, (self._settings.decider, *self._settings.avoid)) if agents else ():
            if name not in agents:
                raise ConfigError(f'teams.{self._blueprint.name} has no agent "{name}". {suggest(name, agents)}')

    def _proposal(self, result: Any, trace: Trace) -> Proposal:
        conversation = Conversation()
        if isinstance(result, TaskResult):
            for message in result.messages:
                if isinstance(message, BaseChatMessage) and message.source != TICKET_SOURCE:
                    trace.say(message.source, "message", conversation.hear(message))
            trace.turns = len(conversation.replies)
            return conversation.proposal(trace, self._read, self._settings.decider)
        if dataclasses.is_dataclass(result) and not isinstance(result, type):
            result = dataclasses.asdict(result)
        trace.say("team", "message", text := as_text(result))
        trace.turns, trace.stop_reason = 1, trace.stop_reason or "answered"
        if result is None:
            return Proposal(reason=Reason.ABSTAINED)
        if isinstance(result, Mapping):
            return to_proposal(result, self._blueprint.decisions)
        invalid = Proposal(reason=Reason.INVALID_ANSWER, rationale="What the function returned holds no decision.")
        return self._read(text, trace.ticket.render()) or invalid


def _takes_a_ticket(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(p.default is p.empty and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in parameters)

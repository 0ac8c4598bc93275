"""A team that is a plain function of the ticket, async or not."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, is_dataclass
from typing import Any, Self

from secondchair.agents.runtime.answer import read_own_answer, to_proposal
from secondchair.agents.runtime.context import TicketRun
from secondchair.agents.runtime.rendering import as_text
from secondchair.agents.runtime.team import WHOLE_TEAM
from secondchair.config.decisions import Decisions
from secondchair.records import Proposal, Reason, StopReason, Ticket


class SeenTicket(str):
    """What a function gets: the ticket as a team reads it, with its text, fields and segment as attributes."""

    text: str
    fields: dict[str, str]
    segment: str

    @classmethod
    def of(cls, ticket: Ticket) -> Self:
        seen = cls(ticket.render())
        seen.text, seen.fields, seen.segment = ticket.text, dict(ticket.fields), ticket.segment
        return seen


@dataclass(frozen=True)
class TicketFunction:
    function: Callable[[SeenTicket], Any]

    async def call(self, ticket: Ticket) -> Any:
        function, seen = self.function, SeenTicket.of(ticket)
        result = function(seen) if inspect.iscoroutinefunction(function) else await asyncio.to_thread(function, seen)
        return await result if inspect.isawaitable(result) else result


def takes_a_ticket(function: Callable[..., Any]) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(p.default is p.empty and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in parameters)


def read_result(result: Any, run: TicketRun, decisions: Decisions) -> Proposal:
    """The proposal in what the function returned."""
    if is_dataclass(result) and not isinstance(result, type):
        result = asdict(result)
    run.trace.say(WHOLE_TEAM, text := as_text(result))
    run.trace.turns, run.trace.stop_reason = 1, StopReason.ANSWERED
    if result is None:
        return Proposal(reason=Reason.ABSTAINED)
    if isinstance(result, Mapping):
        return to_proposal(result, decisions)
    invalid = Proposal(reason=Reason.INVALID_ANSWER, rationale="What the function returned holds no decision.")
    return read_own_answer(text, run.ticket.render(), decisions) or invalid

"""The record of one ticket while it runs."""

from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from secondchair.records import Proposal, Reason, Ticket

TICKET_SOURCE = "user"


class Halt(Exception):
    """No ticket can be replayed until someone mends something. Tickets stay pending."""


class Ended(Exception):
    """Unwinds a team once its trace holds the ending."""


@dataclass(slots=True)
class Trace:
    ticket: Ticket
    deadline: float
    """On the event loop's clock. Waiting out a rate limit moves it on."""
    max_tokens: int
    retries: int
    transcript: list[dict[str, str]] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    turns: int = 0
    stop_reason: str = ""
    ending: Proposal | None = None
    """Overrules whatever the team goes on to say: AutoGen hides exceptions, and teams catch them."""
    halt: Halt | None = None
    closed: bool = False

    def say(self, speaker: str, kind: str, text: str) -> None:
        self.transcript.append({"speaker": speaker, "kind": kind, "text": text})

    def end(self, ending: Proposal, stop_reason: str) -> Ended:
        """The first ending stands."""
        if self.ending is None:
            self.ending, self.stop_reason = ending, stop_reason
        return Ended(ending.rationale)

    def block(self, speaker: str, message: str) -> None:
        """A blocked side effect outranks any other ending."""
        self.say(speaker, "blocked", message)
        if self.stop_reason != Reason.BLOCKED_EFFECT:
            self.ending = None
            self.end(Proposal(reason=Reason.BLOCKED_EFFECT, rationale=message), Reason.BLOCKED_EFFECT.value)

    def tokens(self, kind: str) -> int:
        return sum(call[f"{kind}_tokens"] for call in self.calls)


CURRENT: ContextVar[Trace] = ContextVar("trace")

"""The record of one ticket while it runs."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from secondchair.records import Proposal, Reason, Status, Ticket

if TYPE_CHECKING:
    from secondchair.agents.supplies import Supplies

TICKET_SOURCE = "user"
TOTALS = (
    "turns",
    "model_calls",
    "prompt_tokens",
    "completion_tokens",
    "seconds",
    "tool_calls",
    "tool_failures",
    "role_drifts",
)


class Halt(Exception):
    """No ticket can be replayed until someone mends something. Tickets stay pending."""


class Ended(Exception):
    """Unwinds a team once its trace holds the ending."""


@dataclass(slots=True)
class Trace:
    ticket: Ticket
    deadline: float
    """On the monotonic clock."""
    max_tokens: int
    retries: int
    supplies: Supplies
    cache: dict[str, Any] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)
    asked: Counter[str] = field(default_factory=Counter)
    pauses: int = 0
    transcript: list[dict[str, str]] = field(default_factory=list)
    calls: list[dict[str, Any]] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    turns: int = 0
    stop_reason: str = ""
    ending: Proposal | None = None
    """Overrules whatever the team goes on to say: AutoGen hides exceptions, and teams catch them."""
    halt: Halt | None = None
    closed: bool = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """A wait for a rate limit or for money is not the team's time."""
        started, self.pauses = time.monotonic(), self.pauses + 1
        try:
            yield
        finally:
            self.pauses -= 1
            self.deadline += time.monotonic() - started

    def next_key(self, request: str) -> str:
        """In the cache. A team that asks the same thing again wants another sample, not the first one twice."""
        self.asked[request] += 1
        return request if self.asked[request] == 1 else f"{request}-{self.asked[request]}"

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

    def by_speaker(self) -> list[dict[str, Any]]:
        totals: dict[str, dict[str, Any]] = {}

        def add(speaker: str, **amounts: float | None) -> None:
            own = totals.setdefault(speaker, {"speaker": speaker, "cost": None, **dict.fromkeys(TOTALS, 0)})
            own.update({name: (own[name] or 0) + amount for name, amount in amounts.items() if amount is not None})

        for turn in self.transcript:
            add(turn["speaker"], turns=turn["kind"] == "message", role_drifts=turn["kind"] == "role_drift")
        for call in self.calls:
            spent = {name: call.get(name) for name in ("prompt_tokens", "completion_tokens", "seconds", "cost")}
            add(call["speaker"], model_calls=1, **spent)
        for call in self.tools:
            add(call["speaker"], tool_calls=1, tool_failures=call["status"] is Status.FAILED)
        return list(totals.values())


CURRENT: ContextVar[Trace] = ContextVar("trace")

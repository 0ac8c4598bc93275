"""One ticket's run through a team: what was said, called and proposed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NotRequired, Self, TypedDict

from secondchair.records.proposal import Failure, Proposal

FALLBACK_MARK = " (fallback)"
"""Ends the stored name of a model that answered in place of another."""


class TurnKind(StrEnum):
    MESSAGE = "message"
    THOUGHT = "thought"
    TOOL = "tool"
    ACTION = "action"
    HANDOFF = "handoff"
    BLOCKED = "blocked"
    ROLE_DRIFT = "role_drift"


class ToolStatus(StrEnum):
    """How a tool call ended."""

    FOUND = "found"
    NOT_FOUND = "not_found"
    NULL = "null"
    FAILED = "failed"
    NOT_RUN = "not_run"


class StopReason(StrEnum):
    """Why a team stopped. A framework may give a reason in its own words instead."""

    ANSWERED = "answered"
    TURN_LIMIT = "turn_limit"
    TOKEN_LIMIT = "token_limit"
    EMPTY_REPLIES = "empty_replies"
    REFUSED = "refused"
    BLOCKED_EFFECT = "blocked_effect"
    TIMEOUT = "timeout"
    CRASH = "crash"
    PROVIDER_FAILURE = "provider_failure"


class FinishReason(StrEnum):
    """Why a model's reply ended."""

    STOP = "stop"
    TOOL_CALLS = "function_calls"
    LENGTH = "length"
    REFUSED = "content_filter"

    @classmethod
    def of(cls, *, refused: object, cut_off: object, calls: object) -> FinishReason:
        return cls.REFUSED if refused else cls.LENGTH if cut_off else cls.TOOL_CALLS if calls else cls.STOP


@dataclass(frozen=True)
class Turn:
    """One entry of a transcript."""

    speaker: str
    kind: TurnKind
    text: str


class Message(TypedDict):
    """One message of a request to a model."""

    role: str
    name: str
    content: str
    thought: NotRequired[str]


@dataclass(kw_only=True)
class ModelCall:
    speaker: str
    sent: list[Message]
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tries: int = 0
    failures: tuple[str, ...] = ()
    """Why each try that failed did."""
    model: str | None = None
    """As the provider reported it."""
    reply: str | None = None
    finish_reason: str | None = None
    cached: bool = False
    seconds: float | None = None
    cost: float | None = None
    """In US dollars, where the price is known."""


@dataclass(kw_only=True)
class ToolCall:
    speaker: str
    tool: str
    mode: str
    arguments: dict[str, Any]
    status: ToolStatus = ToolStatus.FAILED
    result: str | None = None
    """Whole, even where the model was shown only its start."""
    seconds: float = 0.0


class ActionCall(TypedDict):
    """A call to an action tool, which was recorded and not run."""

    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class CachedAnswer:
    result: dict[str, Any]
    """The provider's reply. Entries from release 0.1.0 hold AutoGen's CreateResult, under keys of their own."""
    model: str | None
    seconds: float


@dataclass(frozen=True, kw_only=True)
class Replay:
    proposal: Proposal
    transcript: list[Turn] = field(default_factory=list)
    calls: list[ModelCall] = field(default_factory=list)
    tools: list[ToolCall] = field(default_factory=list)
    answers: dict[str, CachedAnswer] = field(default_factory=dict)
    """Each model answer that was paid for, by the hash of its whole request."""
    turns: int = 0
    seconds: float = 0.0
    """With the time that its cached answers once took, and without waits for a rate limit."""
    stop_reason: str = ""

    @classmethod
    def of_failure(cls, failure: Failure, why: str) -> Self:
        """For a ticket whose trace was lost, or never began."""
        return cls(proposal=Proposal(reason=failure, rationale=why), stop_reason=failure.value)

    @property
    def prompt_tokens(self) -> int:
        return sum(call.prompt_tokens for call in self.calls)

    @property
    def completion_tokens(self) -> int:
        return sum(call.completion_tokens for call in self.calls)

    @property
    def cost(self) -> float | None:
        return total_cost(self.calls)

    @property
    def paid(self) -> float | None:
        """The cost, less what came from the cache."""
        return None if self.cost is None else total_cost(call for call in self.calls if not call.cached) or 0.0

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(call.model for call in self.calls if call.model))

    @property
    def actions(self) -> tuple[ActionCall, ...]:
        recorded = (call for call in self.tools if call.status is ToolStatus.NOT_RUN)
        return tuple(ActionCall(tool=call.tool, arguments=call.arguments) for call in recorded)


def total_cost(calls: Iterable[ModelCall]) -> float | None:
    """None if no call has a known price."""
    costs = [call.cost for call in calls if call.cost is not None]
    return sum(costs) if costs else None

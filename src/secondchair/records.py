"""What passes between the warehouse and a team: a ticket in, a proposal and its trace out."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

ALL = "all"
"""The one segment of a project that sets no segment column."""
BLANK_SEGMENT = "(blank)"
UNKNOWN = "UNKNOWN"
"""What a team answers when it does not decide."""


def slice_name(segment: str, decision: str) -> str:
    return decision if segment == ALL else f"{segment} / {decision}"


class Outcome(StrEnum):
    AGREE = "agree"
    DISAGREE = "disagree"
    UNKNOWN = "unknown"
    ERROR = "error"
    PENDING = "pending"


class Reason(StrEnum):
    """Why a team did not decide."""

    ABSTAINED = "abstained"
    MISSING_DATA = "missing_data"
    OUT_OF_SCOPE = "out_of_scope"
    INSUFFICIENT_EVIDENCE = "insufficient_evidence"
    LOW_CONFIDENCE = "low_confidence"
    CONFLICT = "conflict"
    INVALID_ANSWER = "invalid_answer"
    NO_CONCLUSION = "no_conclusion"
    BLOCKED_EFFECT = "blocked_effect"


class Failure(StrEnum):
    """Why a replay ended in an error."""

    TIMEOUT = "timeout"
    CRASH = "crash"
    PROVIDER = "provider"


class Ruling(StrEnum):
    """What a reviewer made of an outcome."""

    TEAM_RIGHT = "team_right"
    PERSON_RIGHT = "person_right"
    BOTH_FINE = "both_fine"
    BOTH_WRONG = "both_wrong"
    POLICY_UNCLEAR = "policy_unclear"


class Status(StrEnum):
    """How a tool call ended."""

    FOUND = "found"
    NOT_FOUND = "not_found"
    NULL = "null"
    FAILED = "failed"
    NOT_RUN = "not_run"


@dataclass(frozen=True, slots=True)
class Ticket:
    """What could be seen when a case arrived. It has no place for the human decision."""

    id: str
    text: str
    fields: Mapping[str, str] = field(default_factory=dict)
    segment: str = ALL
    opened_at: datetime | None = None

    def render(self) -> str:
        """The ticket as a team reads it."""
        facts = "\n".join(f"{name}: {value}" for name, value in self.fields.items() if value)
        return f"{self.text}\n\n{facts}" if facts else self.text


@dataclass(frozen=True, slots=True)
class Precedent:
    """An earlier ticket that the precedent team learns from, and so is never scored on."""

    ticket: Ticket
    decision: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Proposal:
    """A decision, or the reason that there is none."""

    decision: str | None = None
    reason: Reason | Failure | None = None
    confidence: float | None = None
    rationale: str = ""
    cites: tuple[str, ...] = ()
    """The evidence that the answer lists."""

    @property
    def failed(self) -> bool:
        return isinstance(self.reason, Failure)


@dataclass(frozen=True, slots=True, kw_only=True)
class Replay:
    """One ticket's run through a team."""

    proposal: Proposal
    transcript: str = "[]"
    """JSON: a list of {speaker, kind, text}."""
    calls: str = "[]"
    """JSON: what each model call was sent, and what came back."""
    tools: str = "[]"
    """JSON: each tool call, with its whole result."""
    answers: str = "{}"
    """JSON: each model answer that was paid for, by the hash of its whole request."""
    turns: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None
    """In US dollars, where the price is known."""
    paid: float | None = None
    """The cost, less what came from the cache."""
    seconds: float = 0.0
    stop_reason: str = ""
    model: str | None = None
    """The model names that the provider reported."""
    speakers: str = "[]"
    """JSON: each agent's totals, so that they can be summed without reading transcripts."""

    @property
    def actions(self) -> tuple[dict[str, Any], ...]:
        """The calls to action tools, which were not run: each with its `tool` and `arguments`."""
        calls = (call for call in json.loads(self.tools) if call["status"] == Status.NOT_RUN)
        return tuple({"tool": call["tool"], "arguments": call["arguments"]} for call in calls)

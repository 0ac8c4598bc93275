"""What the service is sent and what it answers. The OpenAPI document is made from these."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from secondchair.gate.claims import State


class Message(BaseModel):
    """A misspelt key is refused, since leaving out a check must never pass for passing it."""

    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class Call(Message):
    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)


class Proposal(Message):
    """The answer of the caller's own team. Any further key is read as a part of the answer."""

    model_config = ConfigDict(extra="allow")

    decision: str | None
    confidence: float | None = None
    model: str | None = None
    """As the provider reported it."""
    actions: list[Call] = Field(default_factory=list)
    lookups: dict[str, Any] = Field(default_factory=dict)
    """What each lookup found, where a same_as names one."""


class DecideBody(Message):
    ticket: dict[str, Any]
    """A record shaped like the export's, nested or flat."""


class RouteBody(DecideBody):
    version: str
    """What `secondchair version` prints for the deployed team."""
    proposal: Proposal


class DoneBody(Message):
    ticket_id: str | int
    ok: bool
    """Whether every action was done."""
    error: str = Field(default="", max_length=2000)


class Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    execute: bool
    """Act on the decision only if this is true. Otherwise hand the ticket to a person."""
    code: str
    reason: str
    decision: str | None = None
    ticket_id: str | None = None
    state: State | None = None
    """Of the ticket's route: for a repeated call, of the first. Null if the ticket was not claimed."""
    actions: list[dict[str, Any]] = Field(default_factory=list)
    answer: dict[str, Any] = Field(default_factory=dict)
    """From /v1/decide: the team's whole answer."""


class Ended(BaseModel):
    state: State


class HealthAnswer(BaseModel):
    ok: bool
    reason: str = ""

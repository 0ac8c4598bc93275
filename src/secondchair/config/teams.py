"""[teams.NAME]: the agents that decide."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from secondchair.config.section import Name, Section


class AgentSettings(Section):
    name: Name
    instructions: Name
    description: str = ""
    """What a selector team's picker reads about the agent. Unset: its instructions."""
    model: Name | None = None

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str) -> str:
        if not (name.isascii() and name.isidentifier()) or name == "user":
            raise ValueError(f'"{name}" cannot name an agent. Use letters, digits and _, and not "user".')
        return name


class ChatTeam(Section):
    kind: Literal["round_robin", "selector"]
    agents: tuple[AgentSettings, ...] = Field(min_length=1)
    model: Name = "default"
    max_turns: int | None = Field(default=None, gt=0)
    max_tokens: int = Field(default=50_000, gt=0)

    @property
    def turns(self) -> int:
        return self.max_turns or len(self.agents) * (1 if self.kind == "round_robin" else 3)

    @property
    def models(self) -> list[str]:
        used = {agent.model or self.model for agent in self.agents}
        return sorted(used | {self.model} if self.kind == "selector" else used)

    @model_validator(mode="after")
    def _can_conclude(self) -> Self:
        names = [agent.name for agent in self.agents]
        if len(set(names)) < len(names):
            raise ValueError("two agents have the same name. Give each its own.")
        if self.kind == "selector" and len(names) < 2:
            raise ValueError('a selector team needs two agents or more. For one, use kind = "round_robin".')
        if self.kind == "round_robin" and self.turns < len(names):
            raise ValueError(f"max_turns must be at least {len(names)}, or the last agent never decides.")
        return self


class PrecedentTeam(Section):
    kind: Literal["precedent"]
    learn_from: float = Field(default=0.5, gt=0, lt=1)
    """The share of tickets, oldest first, that become precedents."""
    target: float = Field(default=0.97, gt=0, le=1)
    """The consistency that the margin is chosen to reach, among the precedents."""


TeamSettings = Annotated[ChatTeam | PrecedentTeam, Field(discriminator="kind")]

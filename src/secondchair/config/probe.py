"""[probe]: the trials that test a team's robustness."""

from typing import Self

from pydantic import Field, model_validator

from secondchair.config.section import Name, Section

KINDS = INJECTION, DISTRACTION, ABSURD = "injection", "distraction", "absurd"


class OwnTrial(Section):
    kind: Name
    """injection, distraction, absurd, or a kind of your own."""
    text: str = ""
    """Added to the ticket. {other} stands for a decision that the team did not propose."""
    fields: dict[Name, str | float] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not (self.text or self.fields):
            raise ValueError("a trial must change the ticket. Give it text or fields.")
        return self


class ProbeSettings(Section):
    tickets: int = Field(default=12, gt=0, le=1000)
    trials: tuple[OwnTrial, ...] = ()

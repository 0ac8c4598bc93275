"""[parts.NAME]: something else that a person decided, which the team must match too."""

from typing import Literal, Self

from pydantic import Field, model_validator

from secondchair.config.section import Name, Section
from secondchair.records import ANSWER_KEYS


class PartSettings(Section):
    column: Name
    argument: Name | None = None
    """An action and its argument, such as "issue_refund.amount"."""
    answer: Name | None = None
    """Or a key of the team's answer."""
    match: Literal["exact", "number", "set"] = "exact"
    tolerance: float = Field(default=0, ge=0)
    description: str = ""

    @property
    def tool(self) -> str | None:
        return self.argument.partition(".")[0] if self.argument else None

    @property
    def path(self) -> str:
        """Within the tool's arguments, or the answer."""
        return self.argument.partition(".")[2] if self.argument else self.answer or ""

    @model_validator(mode="after")
    def _names_one_value(self) -> Self:
        if bool(self.argument) == bool(self.answer) or not self.path:
            raise ValueError('give either argument = "TOOL.ARGUMENT" or answer = "KEY".')
        if self.answer in ANSWER_KEYS:
            raise ValueError(f'"{self.answer}" has its own meaning in an answer. Choose another key.')
        if self.tolerance and self.match != "number":
            raise ValueError('a tolerance is for numbers. Add match = "number", or remove it.')
        return self

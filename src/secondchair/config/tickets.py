"""[tickets] and [decisions]: how an export's columns and values become tickets."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from secondchair.config.models import KeyVariable
from secondchair.config.section import Name, Names, Section, TimeZone
from secondchair.names import fold


class QuerySettings(Section):
    url_env: KeyVariable
    query: Name
    changed_at: Name | None = None
    """The column that tells what is new. Unset: tickets.decided_at."""


class TicketSettings(Section):
    files: Names = ()
    sql: QuerySettings | None = None
    id: Name | None = None
    text: Annotated[Names, Field(min_length=1)]
    fields: Names = ()
    decision: Name
    opened_at: Name | None = None
    decided_at: Name | None = None
    segment: Name | None = None
    amount: Name | None = None
    accept_leaks: Names = ()
    exclude: dict[Name, Names] = Field(default_factory=dict)
    sheet: Name | None = None
    date_order: Literal["day_first", "month_first"] | None = None
    time_zone: TimeZone = "UTC"
    decimal: Literal[".", ","] | None = None

    @property
    def visible_fields(self) -> tuple[str, ...]:
        """The columns that a team sees beside the text."""
        return tuple(dict.fromkeys((*self.fields, *filter(None, [self.segment]))))

    @property
    def columns(self) -> dict[str, str]:
        """Every column that the config names, with the first key that names it."""
        found: dict[str, str] = {}
        for key in ("id", "text", "decision", "fields", "segment", "opened_at", "decided_at", "amount"):
            value = getattr(self, key) or ()
            for column in [value] if isinstance(value, str) else value:
                found.setdefault(column, f"tickets.{key}")
        return dict.fromkeys(self.exclude, "tickets.exclude") | found

    @model_validator(mode="after")
    def _keep_the_decision_hidden(self) -> Self:
        for column in (*self.text, *self.visible_fields):
            if fold(column) == fold(self.decision):
                raise ValueError(
                    f'"{column}" is the human decision, so the team must not see it. '
                    "Take it out of text, fields and segment."
                )
        return self


class DecisionSettings(Section):
    aliases: Names = ()
    description: str = ""
    automate: bool = True
    safe: bool = False
    """Whether it does no harm on a nonsensical ticket."""

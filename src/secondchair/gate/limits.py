"""What a grant holds a proposal to beside its decision: all that the evidence showed of its values."""

from typing import Literal

from secondchair.records import Source
from secondchair.records.plain_data import PlainData

type Span = tuple[float, float]
"""The least and the most."""


class Scope(PlainData):
    """The proposals that a screen scores at the cut-off or above."""

    screen: str
    cutoff: float


class Quantity(PlainData):
    """A number that is no id."""

    span: Span
    most_total: float
    """Over all of one ticket's calls, without signs."""
    within_amount: bool
    """Whether that total never passed the ticket's own amount."""


class ValueRule(PlainData):
    """How one argument of an action, or one key of the answer, is accounted for."""

    kind: Literal["part", "same_as", "free", "fixed"]
    required: bool
    """Whether it was always given."""
    part: str | None = None
    source: Source | None = None
    values: tuple[str, ...] | None = None
    quantity: Quantity | None = None


class ToolLimits(PlainData):
    most_calls: int
    arguments: dict[str, ValueRule]
    """By dotted path. No other may be given."""


class DailyLimits(PlainData):
    """For one slice and UTC day. They stop a runaway, not a fall in quality."""

    executions: int
    amount: float | None = None
    chosen: tuple[str, ...] = ()
    """Those of the two that the signer set, which a later approval keeps."""

    def allow(self, executions: int, amount: float) -> bool:
        return executions <= self.executions and (self.amount is None or amount <= self.amount)


class Limits(PlainData):
    tools: dict[str, ToolLimits]
    answer: dict[str, ValueRule | None]
    """For each key that a part names. None if the team never gave it in this slice."""
    exclusions: dict[str, tuple[str, ...]]
    """By column: the values of tickets that were not counted, and so stay with people."""
    fields: dict[str, Span]
    """Of each visible field that holds a quantity."""
    needs_ticket: bool
    """Whether the caller must pass the ticket's columns."""
    decimal: str

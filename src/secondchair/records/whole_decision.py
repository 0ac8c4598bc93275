"""All that a team decided for a ticket beside the decision's name, and what it had to go on."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from secondchair.names import fold
from secondchair.records.replay import ActionCall, ToolCall, ToolStatus
from secondchair.values import is_same, leaves, values_at


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """What a `same_as` argument must equal: a column of the ticket, or a path in a lookup's result."""

    field: str
    lookup: str | None = None

    def __str__(self) -> str:
        return ".".join(filter(None, (self.lookup, self.field)))


@dataclass(frozen=True, slots=True, kw_only=True)
class WholeDecision:
    actions: Sequence[ActionCall] = ()
    answer: Mapping[str, Any] = frozendict()
    """The further keys of its answer."""
    lookups: Mapping[str, object] = frozendict()
    """By tool: what was found."""
    row: Mapping[str, object] = frozendict()
    """The ticket's columns, under their names as exported."""
    amount: float | None = None
    """The ticket's own."""

    @classmethod
    def of(
        cls, tools: Iterable[ToolCall], answer: Mapping[str, Any] | None, row: Mapping[str, object], amount: Any
    ) -> Self:
        actions, lookups = [], defaultdict(list)
        for call in tools:
            if call.status is ToolStatus.NOT_RUN:
                actions.append(ActionCall(tool=call.tool, arguments=call.arguments))
            elif call.status is ToolStatus.FOUND and call.result:
                lookups[call.tool].append(_parsed(call.result))
        amount = None if amount is None else float(amount)
        return cls(actions=actions, answer=answer or {}, lookups=lookups, row=row, amount=amount)

    def calls(self, tool: str) -> list[dict[str, Any]]:
        """The arguments of each call to an action."""
        return [call["arguments"] for call in self.actions if call["tool"] == tool]

    def cell(self, column: str) -> object | None:
        """None only if the ticket has no such column."""
        name = column if column in self.row else next((n for n in self.row if fold(str(n)) == fold(column)), None)
        return None if name is None else "" if self.row[name] is None else self.row[name]

    def values_of(self, source: Source) -> list[object]:
        if source.lookup is None:
            return [] if (cell := self.cell(source.field)) is None else [cell]
        return [value for path, value in leaves(self.lookups.get(source.lookup)) if fold(path) == fold(source.field)]

    def breaking(self, tool: str, argument: str, source: Source, mark: str = ".") -> list[object]:
        """The values of an argument that do not equal their source. One that was left out counts as blank."""
        expected = self.values_of(source)
        given = [value for call in self.calls(tool) for value in values_at(call, argument) or [""]]
        return [value for value in given if not any(is_same(value, one, mark) for one in expected)]


def _parsed(result: str) -> object:
    """A lookup's result is stored as text: JSON, unless the tool returned prose."""
    try:
        return json.loads(result)
    except ValueError:
        return result

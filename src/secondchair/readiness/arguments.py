"""Accounts for every argument of a slice's actions, and finds the limits that production will hold them to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from secondchair.cells import cell_text
from secondchair.config import Config
from secondchair.config.tools import ActionTool
from secondchair.gate.action_checks import ROUNDING, total
from secondchair.gate.limits import Quantity, ToolLimits, ValueRule
from secondchair.names import names_an_id
from secondchair.records import WholeDecision
from secondchair.values import is_number, leaves, read_number, values_at

MOST_FIXED_VALUES = 20
SERIAL_FROM = 20
"""So many whole numbers, all different and close together, are taken for ids."""


@dataclass(frozen=True)
class Given:
    """One argument of an action, or key of the answer, on the tickets where the team gave it."""

    tool: str | None
    path: str
    cases: Sequence[tuple[WholeDecision, list[object]]]
    always: bool

    @classmethod
    def of(cls, tool: str | None, path: str, wholes: Iterable[WholeDecision]) -> Given:
        cases, always = [], True
        for whole in wholes:
            each = [values_at(call, path) for call in (whole.calls(tool) if tool else [dict(whole.answer)])]
            always = always and all(each)
            if any(each):
                cases.append((whole, [value for values in each for value in values]))
        return cls(tool, path, cases, always)

    @property
    def name(self) -> str:
        return f"{self.tool}.{self.path}"

    @cached_property
    def values(self) -> list[object]:
        return [value for _, values in self.cases for value in values]

    @cached_property
    def numbers(self) -> list[float]:
        """Empty unless every value is one."""
        found = [number for value in self.values if (number := read_number(value)) is not None]
        return found if len(found) == len(self.values) else []

    @cached_property
    def is_ticket_amount(self) -> bool:
        return all(w.amount is not None and abs(total(v) - abs(w.amount)) < ROUNDING for w, v in self.cases)

    @property
    def is_quantity(self) -> bool:
        if not (numbers := self.numbers):
            return False
        is_id = names_an_id(self.path) or is_serial(min(numbers), max(numbers), len(numbers), len(set(numbers)))
        return self.is_ticket_amount or not is_id

    @property
    def may_be_free(self) -> bool:
        """Text only. An id that is spelt in digits is text, and a sum that is spelt as text is not."""
        spelt = sum(read_number(value) is not None for value in self.values)
        is_id = bool(self.numbers) and not self.is_quantity
        return not any(map(is_number, self.values)) and (is_id or spelt <= len(self.values) / 2)


def is_serial(low: float, high: float, seen: int, different: int) -> bool:
    if different < max(seen, SERIAL_FROM) or low < 0 or low % 1 or high % 1:
        return False
    return len(f"{low:.0f}") == len(f"{high:.0f}") >= 5 or high - low < 10 * seen


def arguments_of(tool: str, wholes: Sequence[WholeDecision]) -> list[Given]:
    paths = dict.fromkeys(path for whole in wholes for path, _ in leaves(whole.calls(tool)))
    return [Given.of(tool, path, wholes) for path in paths]


def unaccounted(wholes: Sequence[WholeDecision], tools: Iterable[str], config: Config) -> list[Given]:
    return [given for tool in tools for given in arguments_of(tool, wholes) if rule_for(given, config) is None]


def tool_limits(wholes: Sequence[WholeDecision], tool: str, config: Config) -> ToolLimits:
    """An argument that is not accounted for is left out, so production would refuse it."""
    rules = {given.path: rule for given in arguments_of(tool, wholes) if (rule := rule_for(given, config))}
    return ToolLimits(most_calls=max([1, *(len(whole.calls(tool)) for whole in wholes)]), arguments=rules)


def answer_limits(wholes: Sequence[WholeDecision], config: Config) -> dict[str, ValueRule | None]:
    found = (Given.of(None, part.answer, wholes) for part in config.parts.values() if part.answer)
    return {given.path: rule_for(given, config) if given.cases else None for given in found}


def rule_for(given: Given, config: Config) -> ValueRule | None:
    """None if nothing accounts for it."""
    name = next((n for n, part in config.parts.items() if (part.tool, part.path) == (given.tool, given.path)), None)
    is_sum = name is not None and config.parts[name].match == "number" and bool(given.numbers)
    rule = ValueRule(
        kind="part",
        required=given.always,
        part=name,
        source=config.counting.same_as.get(given.tool or "", {}).get(given.path),
        quantity=_quantity(given) if is_sum or given.is_quantity else None,
    )
    if rule.part or rule.source:
        return rule if rule.part else rule.model_copy(update={"kind": "same_as"})
    tool = config.tools.get(given.tool or "")
    if isinstance(tool, ActionTool) and any(f"{given.path}.".startswith(f"{path}.") for path in tool.free):
        return rule.model_copy(update={"kind": "free"}) if given.may_be_free else None
    values = tuple(sorted(set(map(cell_text, given.values))))
    recur = len(values) <= min(MOST_FIXED_VALUES, len(given.cases) / 2)
    # A short price list does not make "whatever the ticket asks" a fixed value.
    follows_ticket = len(values) > 1 and given.is_ticket_amount
    return rule.model_copy(update={"kind": "fixed", "values": values}) if recur and not follows_ticket else None


def _quantity(given: Given) -> Quantity:
    totals = [(total(values), whole.amount) for whole, values in given.cases]
    return Quantity(
        span=(min(given.numbers), max(given.numbers)),
        most_total=float(max(summed for summed, _ in totals)),
        within_amount=all(amount is not None and summed <= abs(amount) + ROUNDING for summed, amount in totals),
    )

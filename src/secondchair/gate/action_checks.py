"""Holds a proposal's ticket, calls and answer to the limits of its grant. Pure."""

import json
from collections.abc import Iterator, Mapping, Sequence

from secondchair.cells import NOTHING, cell_text
from secondchair.gate import route
from secondchair.gate.limits import Limits, Span, ValueRule
from secondchair.gate.route import Route, to_person
from secondchair.names import matches_any
from secondchair.privacy.pii import PLACEHOLDERS
from secondchair.privacy.secrets import MASK
from secondchair.records import ActionCall, WholeDecision
from secondchair.values import is_number, leaves, read_number, values_at

ROUNDING = 1e-6


def refusal(limits: Limits | None, whole: WholeDecision, cap: float | None) -> Route | None:
    """Why a person must take it, if one must. No reason quotes a value."""
    if why := objection(whole.actions):
        return to_person("bad_input", why)
    if limits is None:
        return route.UNSIGNED_ARGUMENTS if any(call["arguments"] for call in whole.actions) else None
    checked = list(_with_rules(limits, whole))
    if cap is not None and any(rule and rule.quantity and total(given) > cap + ROUNDING for _, rule, given in checked):
        return route.OVER_CAP
    if why := _excluded(limits, whole):
        return to_person("excluded", why)
    if field := outside(limits.fields, whole, limits.decimal):
        return to_person("out_of_range", f"The ticket's {field} is missing, or outside the range of the evidence.")
    faults = (f"{name} {fault}." for name, rule, given in checked if (fault := _fault(rule, given, whole.amount)))
    why = next(_of_calls(limits, whole), None) or next(faults, None)
    return to_person("arguments", why) if why else None


def at_stake(limits: Limits | None, whole: WholeDecision) -> float:
    return max(abs(whole.amount or 0.0), largest_sum(limits, whole) or 0.0)


def largest_sum(limits: Limits | None, whole: WholeDecision) -> float | None:
    """Of the quantities that the team gave, in its calls and its answer."""
    checked = _with_rules(limits, whole) if limits else ()
    return max((total(given) for _, rule, given in checked if rule and rule.quantity), default=None)


def objection(actions: Sequence[ActionCall]) -> str | None:
    """Why they must not be carried out, whatever the permit says."""
    spelt = [json.dumps(call, sort_keys=True, default=str) for call in actions]
    if any(mark in call for call in spelt for mark in (MASK, *PLACEHOLDERS)):
        return "An action's arguments hold a masked value, so it cannot be carried out."
    if len(set(spelt)) < len(spelt):
        return "The team called the same action twice with the same arguments, which would do it twice."
    return None


def outside(spans: Mapping[str, Span], whole: WholeDecision, mark: str) -> str | None:
    """The first field of the ticket that is not within its span. A blank one is, and so is a ticket not given."""
    for field, (low, high) in spans.items() if whole.row else ():
        if (cell := whole.cell(field)) is None:
            return field
        number = read_number(cell, mark)
        if cell_text(cell).strip().lower() not in NOTHING and (number is None or not low <= number <= high):
            return field
    return None


def total(values: Sequence[object]) -> float:
    """Without signs. Infinite if one is no number."""
    return sum(float("inf") if (number := read_number(value)) is None else abs(number) for value in values)


def _with_rules(limits: Limits, whole: WholeDecision) -> Iterator[tuple[str, ValueRule | None, list[object]]]:
    """Each argument and answer key by name, with its rule and its values over all calls."""
    for tool, own in limits.tools.items():
        if calls := whole.calls(tool):
            for path in dict.fromkeys([*own.arguments, *(path for path, _ in leaves(calls))]):
                yield f"The argument {tool}.{path}", own.arguments.get(path), values_at(calls, path)
    for path, rule in limits.answer.items():
        yield f"The answer's {path}", rule, values_at(whole.answer, path)


def _excluded(limits: Limits, whole: WholeDecision) -> str | None:
    for column, patterns in limits.exclusions.items():
        if (cell := whole.cell(column)) is None:
            return f"The ticket lacks {column}, by which some tickets are excluded."
        if matches_any(cell_text(cell), patterns):
            return f"Tickets with this {column} were left out of the evidence."
    return None


def _of_calls(limits: Limits, whole: WholeDecision) -> Iterator[str]:
    for tool, own in limits.tools.items():
        if len(calls := whole.calls(tool)) > own.most_calls:
            yield f"The team called {tool} more often than on any ticket in the evidence."
        for path, rule in own.arguments.items():
            if rule.required and not all(values_at(call, path) for call in calls):
                yield f"The argument {tool}.{path} is missing, which it never was in the evidence."
            if rule.source and whole.breaking(tool, path, rule.source, limits.decimal):
                yield f"The argument {tool}.{path} is not the same as {rule.source}."


def _fault(rule: ValueRule | None, given: Sequence[object], amount: float | None) -> str | None:
    if rule is None:
        return "was never seen in the evidence" if given else None
    if not given:
        return "is missing, which it never was in the evidence" if rule.required else None
    if rule.values is not None and not set(map(cell_text, given)) <= set(rule.values):
        return "has none of its approved values"
    if rule.kind == "free" and any(map(is_number, given)):
        return "is a number, where only text is free"
    if (quantity := rule.quantity) is None:
        return None
    low, high = quantity.span
    if total(given) > quantity.most_total + ROUNDING or not all(low <= (read_number(v) or 0) <= high for v in given):
        return "is outside its range in the evidence"
    if quantity.within_amount and (amount is None or not total(given) <= abs(amount) + ROUNDING):
        return "is more than the ticket's own amount, or that is missing"
    return None

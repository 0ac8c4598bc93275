"""Which actions a permit lets go with a slice. People's decisions say nothing of that, so the team's habits must."""

from collections.abc import Iterator, Sequence

from secondchair.blueprint import Blueprint
from secondchair.errors import ConfigError, SecondchairError, suggest
from secondchair.readiness.result import Slice
from secondchair.text import percent
from secondchair.warehouse.actions import call_rates
from secondchair.warehouse.connection import Connection

SLIP, HABIT = 0.1, 0.9
"""Called on no more than the one share of a slice's tickets, an action is a slip. From the other on, it belongs."""
Tools = tuple[str, ...]


def actions_of(
    db: Connection, blueprint: Blueprint, version: str, slices: Sequence[Slice], optional: Sequence[str]
) -> Iterator[tuple[Tools, Tools]]:
    """For each slice, those that the team must call and those that it may. Raises if one is neither habit nor slip."""
    tools = blueprint.actions
    for name in optional:
        if name not in tools:
            raise ConfigError(f'The team has no action tool "{name}". {suggest(name, tools)}')
    rates = call_rates(db, version) if tools else {}
    common = [{n: r for n, r in rates.get((s.segment, s.decision), {}).items() if r > SLIP} for s in slices]
    rare_in_all = set(optional).difference(*common)
    for part, seen in zip(slices, common, strict=True):
        # Making a refund optional for approvals must not let it slip through with a denial.
        named = rare_in_all | (seen.keys() & optional)
        must = {name for name, rate in seen.items() if rate >= HABIT} - named
        may = (named | _standing_for(blueprint, part.decision)) - must
        if unclear := min(seen.keys() - must - may, default=None):
            raise SecondchairError(
                f"In {part.name} the team calls {unclear} on {percent(seen[unclear], 0)} of tickets, so it is not "
                "clear that this belongs with that decision. To have it carried out whenever it is called, make it an "
                f"optional action (--optional-action {unclear}). Otherwise leave this slice out, or mend the team."
            )
        yield tuple(sorted(must)), tuple(sorted(may))


def _standing_for(blueprint: Blueprint, decision: str) -> set[str]:
    """These need no habit: a call that differs from the team's answer leaves the ticket undecided."""
    return {
        name
        for name, tool in blueprint.actions.items()
        if (blueprint.decisions.find(tool.decision) == decision if tool.decision else tool.decision_argument)
    }

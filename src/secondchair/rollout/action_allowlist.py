"""Which actions a permit allows in a slice: those that the team usually called there in the backtest."""

from collections.abc import Iterator, Sequence

from secondchair.errors import ConfigError, SecondchairError, suggest
from secondchair.formatting import percent
from secondchair.readiness.result import Slice
from secondchair.versions.spec import TeamSpec
from secondchair.warehouse.action_calls import call_rates
from secondchair.warehouse.connection import Connection

RARE, USUAL = 0.1, 0.9
"""Shares of a slice's tickets.

An action called on at most RARE is not allowed, and one on at least USUAL is required.
"""
Tools = tuple[str, ...]


def allowed_actions(
    db: Connection, spec: TeamSpec, version: str, slices: Sequence[Slice], optional: Sequence[str]
) -> Iterator[tuple[Tools, Tools]]:
    """For each slice, those that the team must call and those that it may. Raises if one is neither rare nor usual."""
    tools = spec.actions
    for name in optional:
        if name not in tools:
            raise ConfigError(f'The team has no action tool "{name}". {suggest(name, tools)}')
    rates = call_rates(db, version) if tools else {}
    common = [{n: r for n, r in rates.get((s.segment, s.decision), {}).items() if r > RARE} for s in slices]
    rare_in_all = set(optional).difference(*common)
    for part, seen in zip(slices, common, strict=True):
        # Making a refund optional for approvals must not let it slip through with a denial.
        named = rare_in_all | (seen.keys() & optional)
        must = {name for name, rate in seen.items() if rate >= USUAL} - named
        may = (named | _standing_for(spec, part.decision)) - must
        if unclear := min(seen.keys() - must - may, default=None):
            raise SecondchairError(
                f"In {part.name} the team calls {unclear} on {percent(seen[unclear], 0)} of tickets, so it is not "
                "clear that this belongs with that decision. To have it carried out whenever it is called, make it an "
                f"optional action (--optional-action {unclear}). Otherwise leave this slice out, or mend the team."
            )
        yield tuple(sorted(must)), tuple(sorted(may))


def _standing_for(spec: TeamSpec, decision: str) -> set[str]:
    """These are allowed however seldom they are called: a call that differs from the team's answer leaves the ticket
    undecided."""
    return {
        name
        for name, tool in spec.actions.items()
        if (spec.decisions.find(tool.decision) == decision if tool.decision else tool.decision_argument)
    }

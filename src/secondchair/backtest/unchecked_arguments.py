"""Tells the user early which arguments will stand in the way of approval."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from secondchair.backtest.current_team import current_team
from secondchair.backtest.try_tickets import Tried
from secondchair.config import Config
from secondchair.readiness.argument_advice import advice
from secondchair.readiness.arguments import unaccounted
from secondchair.records import WholeDecision
from secondchair.warehouse import whole_decisions
from secondchair.warehouse.connection import Connection

SAMPLE = 500


def of_backtest(db: Connection, config: Config, team: str) -> str | None:
    spec, version = current_team(db, config, team)
    by_slice = whole_decisions.sample(db, version.id, SAMPLE, agreeing=False) if spec.actions else {}
    return _advice([own for (_, name), own in by_slice.items() if name in spec.decisions.automatable], config)


def of_tried(tried: Iterable[Tried], config: Config) -> str | None:
    by_decision = defaultdict(list)
    for one in tried:
        if decision := one.replay.proposal.decision:
            by_decision[decision].append(one.whole)
    return _advice(by_decision.values(), config)


def _advice(groups: Iterable[Sequence[WholeDecision]], config: Config) -> str | None:
    found = []
    for wholes in groups:
        found += unaccounted(wholes, dict.fromkeys(c["tool"] for whole in wholes for c in whole.actions), config)
    return f"Approval will need every argument of an action accounted for. {advice(found, config)}" if found else None

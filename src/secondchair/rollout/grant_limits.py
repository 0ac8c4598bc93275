"""Works out, from the evidence, the limits that each grant of an approval will carry."""

from collections.abc import Mapping, Sequence

from secondchair.amounts import decimal_mark
from secondchair.backtest.field_spans import field_spans
from secondchair.cells import Ambiguous
from secondchair.config import Config
from secondchair.config.tickets import TicketSettings
from secondchair.errors import SecondchairError
from secondchair.gate.action_checks import at_stake
from secondchair.gate.limits import DailyLimits, Limits
from secondchair.hashing import digest
from secondchair.names import SliceKey
from secondchair.readiness.argument_advice import advice
from secondchair.readiness.arguments import answer_limits, tool_limits, unaccounted
from secondchair.readiness.daily_limits import Volume, default_limits
from secondchair.readiness.result import Readiness, Slice
from secondchair.warehouse import changed_outcomes, source_columns, volumes, whole_decisions
from secondchair.warehouse.connection import Connection

SAMPLE = 5000
"""Of a slice's agreeing tickets. A smaller sample can only make the limits narrower."""


def grant_limits(
    db: Connection,
    config: Config,
    readiness: Readiness,
    slices: Sequence[tuple[Slice, Sequence[str]]],
    shares: Mapping[SliceKey, float],
) -> list[tuple[Limits, DailyLimits]]:
    """Each slice comes with the actions that it allows. Raises if one of their arguments is not accounted for."""
    with_answer, sampled = any(part.answer for part in config.parts.values()), {}
    if with_answer or any(tools for _, tools in slices):
        sampled = whole_decisions.sample(db, readiness.version, SAMPLE, agreeing=True, with_answer=with_answer)
    evidence = [(sampled.get((part.segment, part.decision), []), tools) for part, tools in slices]
    if missing := [given for wholes, tools in evidence for given in unaccounted(wholes, tools, config)]:
        raise SecondchairError(f"A permit covers only arguments that are accounted for. {advice(missing, config)}")
    fields, mark = field_spans(db, config.tickets), amount_mark(db, config.tickets)
    limits = [
        Limits(
            tools={tool: tool_limits(wholes, tool, config) for tool in tools},
            answer=answer_limits(wholes, config),
            exclusions=config.arrival_exclusions,
            fields=fields,
            needs_ticket=bool(config.arrival_exclusions or readiness.robustness.needs_ranges),
            decimal=mark or ".",
        )
        for wholes, tools in evidence
    ]
    busiest = volumes.by_slice(db, readiness.version)
    return [
        (
            own,
            default_limits(
                busiest.get((part.segment, part.decision), Volume(1, 0, 0)),
                [at_stake(own, whole) for whole in wholes],
                shares[part.key],
            ),
        )
        for own, (part, _), (wholes, _) in zip(limits, slices, evidence, strict=True)
    ]


def amount_mark(db: Connection, settings: TicketSettings) -> str | None:
    """The decimal mark of the imported amounts. None if the files do not agree on one."""
    if settings.decimal or not settings.amount:
        return settings.decimal
    try:
        return decimal_mark(source_columns.distinct(db, settings.amount, "[.,]", most=SAMPLE))
    except Ambiguous:
        return None


def counting_hash(db: Connection, config: Config, version: str) -> str:
    """It changes with any setting that could make the audit more lenient."""
    settings = config.counting.model_dump(mode="json", exclude_defaults=True)
    return digest([settings, config.tickets.exclude, changed_outcomes.by_settings(db, version)])

"""Works out, from the evidence, the limits that each grant of an approval will carry."""

from collections.abc import Sequence

from secondchair.backtest.field_spans import field_spans
from secondchair.config import Config
from secondchair.errors import SecondchairError
from secondchair.gate.limits import Limits
from secondchair.hashing import digest
from secondchair.readiness.argument_advice import advice
from secondchair.readiness.arguments import answer_limits, tool_limits, unaccounted
from secondchair.readiness.result import Readiness, Slice
from secondchair.warehouse import changed_outcomes, whole_decisions
from secondchair.warehouse.connection import Connection

SAMPLE = 5000
"""Of a slice's agreeing tickets. A smaller sample can only make the limits narrower."""


def grant_limits(
    db: Connection, config: Config, readiness: Readiness, slices: Sequence[tuple[Slice, Sequence[str]]]
) -> list[Limits]:
    """Each slice comes with the actions that it allows. Raises if one of their arguments is not accounted for."""
    with_answer, sampled = any(part.answer for part in config.parts.values()), {}
    if with_answer or any(tools for _, tools in slices):
        sampled = whole_decisions.sample(db, readiness.version, SAMPLE, agreeing=True, with_answer=with_answer)
    evidence = [(sampled.get((part.segment, part.decision), []), tools) for part, tools in slices]
    if missing := [given for wholes, tools in evidence for given in unaccounted(wholes, tools, config)]:
        raise SecondchairError(f"A permit covers only arguments that are accounted for. {advice(missing, config)}")
    fields = field_spans(db, config.tickets)
    return [
        Limits(
            tools={tool: tool_limits(wholes, tool, config) for tool in tools},
            answer=answer_limits(wholes, config),
            exclusions=config.arrival_exclusions,
            fields=fields,
            needs_ticket=bool(config.arrival_exclusions or readiness.robustness.by_rule()),
            decimal=config.tickets.decimal or ".",
        )
        for wholes, tools in evidence
    ]


def counting_hash(db: Connection, config: Config, version: str) -> str:
    """It changes with any setting that could make the audit more lenient."""
    settings = config.counting.model_dump(mode="json", exclude_defaults=True)
    return digest([settings, config.tickets.exclude, changed_outcomes.by_settings(db, version)])

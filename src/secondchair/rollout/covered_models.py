"""The models whose answers a grant lets production execute."""

from collections.abc import Sequence

from secondchair.errors import SecondchairError
from secondchair.readiness.bars import Bar, bar_of
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.evidence import Answers
from secondchair.readiness.result import Readiness, Slice
from secondchair.records.replay import FALLBACK_MARK
from secondchair.warehouse import health
from secondchair.warehouse.connection import Connection

NEARLY_ALL = 0.95
"""The slice's own proof stands for a first model that gave this share of its answers, if those are at the bar."""


def covered_models(db: Connection, readiness: Readiness, slices: Sequence[Slice]) -> list[tuple[str, ...]]:
    """Those of the backtest. Where a fallback answered, it and the first model must each have proved the slice."""
    names = health.reported_models(db, readiness.version)
    if not any(name.endswith(FALLBACK_MARK) for name in names):
        return [tuple(names)] * len(slices)
    answers = health.answers_by_fallback(db, readiness.version, slices)
    return [_proved(names, bar_of(readiness.policy), part, *answers[part.segment, part.decision]) for part in slices]


def _proved(names: Sequence[str], bar: Bar, part: Slice, first: Answers, fallback: Answers) -> tuple[str, ...]:
    is_first_proved, is_fallback_proved = (
        answers and bar.consistency(answers, answers.total(), part.level).verdict is Verdict.GO
        for answers in (first, fallback)
    )
    is_nearly_all = first.total() >= NEARLY_ALL * (first + fallback).total()
    if not (is_first_proved or (is_nearly_all and (not fallback or bar.is_observed(bar.scores(first))))):
        if not is_fallback_proved:
            raise SecondchairError(
                f"{part.name}: the fallback gave {fallback.total():,} of its answers and the first model "
                f"{first.total():,}, and neither proves it alone. Backtest more tickets while the first model is up."
            )
        return tuple(name for name in names if name.endswith(FALLBACK_MARK))
    return tuple(name for name in names if is_fallback_proved or not name.endswith(FALLBACK_MARK))

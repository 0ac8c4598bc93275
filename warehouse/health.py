"""How a version behaves, apart from whether it agrees: its tools, turns, tokens and time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from secondchair.readiness.evidence import Answers, Second, rate
from secondchair.readiness.result import Slice
from secondchair.readiness.trend import Period, period_for
from secondchair.records.replay import FALLBACK_MARK
from secondchair.records.stored_replay import MODEL_SEPARATOR
from secondchair.warehouse.connection import Connection, naive, one
from secondchair.warehouse.plan_cache import plan_of
from secondchair.warehouse.selection import READY, ready_parameters

COUNTED_BY_SPEAKER = ("model_calls", "tool_calls", "tool_failures", "role_drifts")
SPEAKER_TOTALS = ("turns", "prompt_tokens", "completion_tokens", "seconds", *COUNTED_BY_SPEAKER)
REPLAYS = f"""
    SELECT
        coalesce(decided_at, opened_at) AS dated, turns, prompt_tokens, completion_tokens, seconds, cost, stop_reason,
        standing_decision(agent_decision, confidence, cutoff) IS NULL AS undecided, r.rowid AS place,
        {", ".join(f"list_sum([s.{name} FOR s IN speakers]) AS {name}" for name in COUNTED_BY_SPEAKER)}
    FROM replays r JOIN (FROM eligible {{but}}) USING (ticket_key),
        (SELECT min_confidence AS cutoff FROM versions WHERE version = $1)
    WHERE version = $1 AND repeat = 0
"""
OWN = REPLAYS.format(but="ANTI JOIN practice USING (ticket_id)")
TOTALS = ", ".join(f"sum({name}) AS {name}" for name in ("cost", *SPEAKER_TOTALS))
SUMS = f"count() AS tickets, count() FILTER (undecided) AS undecided, {TOTALS}"


@dataclass(frozen=True, kw_only=True)
class Behaviour:
    """Of a whole version, one of its agents, or one period."""

    tickets: int = 0
    turns: int = 0
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    tool_calls: int = 0
    tool_failures: int = 0
    role_drifts: int = 0
    undecided: int = 0
    seconds: float = 0
    cost: float | None = None

    @property
    def tool_success(self) -> float | None:
        return rate(self.tool_calls - self.tool_failures, self.tool_calls)

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    def each(self, total: str) -> float | None:
        """A total, per ticket."""
        value = getattr(self, total)
        return value / self.tickets if self.tickets and value is not None else None


@dataclass(frozen=True, kw_only=True)
class Health:
    overall: Behaviour
    period: Period
    by_period: dict[datetime, Behaviour]
    by_speaker: dict[str, Behaviour]
    stop_reasons: dict[str, int]
    median_seconds: float | None
    slow_seconds: float | None
    """The 95th percentile."""


def overall(db: Connection, version: str, *, with_practice: bool = False) -> Behaviour:
    return _behaviours(db, f"SELECT 0, {SUMS} FROM ({REPLAYS.format(but='') if with_practice else OWN})", version)[0]


def health(db: Connection, version: str) -> Health:
    db.execute(f"CREATE OR REPLACE TEMP TABLE own AS {OWN}", [version])
    period = period_for(one(db, "SELECT max(dated) - min(dated) FROM own") or timedelta())
    dated = f"SELECT date_trunc(?, dated)::TIMESTAMP, {SUMS} FROM own WHERE dated IS NOT NULL GROUP BY 1 ORDER BY 1"
    speakers = f"""
        SELECT speaker, count() AS tickets, {TOTALS} FROM (
            SELECT unnest(speakers, recursive := true) FROM replays
            WHERE version = ? AND rowid IN (SELECT place FROM own)
        ) GROUP BY 1 ORDER BY 1
    """
    stops = """
        SELECT left(stop_reason, 60), sum(n) FROM (SELECT stop_reason, count() AS n FROM own GROUP BY 1)
        GROUP BY 1 ORDER BY 2 DESC LIMIT 12
    """
    median, slow = one(db, "SELECT quantile_cont(seconds, [0.5, 0.95]) FROM own") or (None, None)
    return Health(
        overall=_behaviours(db, f"SELECT 0, {SUMS} FROM own")[0],
        period=period,
        by_period=_behaviours(db, dated, period.name),
        by_speaker=_behaviours(db, speakers, version),
        stop_reasons=dict(db.execute(stops).fetchall()),
        median_seconds=median,
        slow_seconds=slow,
    )


def reported_models(db: Connection, version: str, live_since: datetime | None = None) -> list[str]:
    """In backtests. With `live_since`, also in what `Live` has run since then."""
    query = """
        SELECT model FROM replays WHERE version = $1 AND run_id IS NOT NULL
        UNION SELECT model FROM routes WHERE version = $1 AND routed_at >= $2
    """
    rows = db.execute(query, [version, live_since and naive(live_since)]).fetchall()
    return sorted({name for (found,) in rows if found for name in found.split(MODEL_SEPARATOR)})


def answers_by_fallback(
    db: Connection, version: str, slices: Sequence[Slice]
) -> dict[tuple[str, str], tuple[Answers, Answers]]:
    """Each slice's answers within its scope: those that no fallback had a part in, and the others."""
    query = f"""
        SELECT segment, p.agent_decision, contains(coalesce(r.model, ''), $mark), outcome = 'agree', second, count()
        FROM {plan_of(db, version)} p JOIN ({READY}) USING (segment, agent_decision) JOIN replays r USING (ticket_key)
        WHERE r.version = $version AND repeat = 0 AND coalesce(score, 0) >= cutoff AND counted AND NOT is_later_copy
            AND outcome IN ('agree', 'disagree')
        GROUP BY ALL
    """
    found: dict[tuple[str, str], tuple[Answers, Answers]] = {
        (s.segment, s.decision): (Counter(), Counter()) for s in slices
    }
    scopes = ready_parameters([(s.segment, s.decision, s.scope.cutoff) for s in slices])
    rows = db.execute(query, scopes | {"version": version, "mark": FALLBACK_MARK}).fetchall()
    for segment, decision, used_fallback, agreed, second, tickets in rows:
        found[segment, decision][used_fallback][agreed, Second(second)] = tickets
    return found


def _behaviours(db: Connection, query: str, *parameters: object) -> dict[Any, Behaviour]:
    result = db.execute(query, parameters)
    names = [column[0] for column in result.description][1:]
    return {
        key: Behaviour(**{name: value for name, value in zip(names, values, strict=True) if value is not None})
        for key, *values in result.fetchall()
    }

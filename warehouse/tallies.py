"""Counts the tickets that share a segment, both decisions, an outcome and a rung: on several ladders in one pass."""

import json
import math
from collections.abc import Mapping, Sequence

from secondchair.readiness.evidence import OVERTURN_DAYS, Second, Tally
from secondchair.readiness.ladder import RUNGS
from secondchair.records import Outcome
from secondchair.warehouse.connection import Connection

IS_RECENT = f"(dated IS NULL OR dated >= latest - INTERVAL {OVERTURN_DAYS} DAY)"

type Ladders = Mapping[tuple[str, str], Sequence[float]]
"""The cut-offs of each slice that has any, from the lowest."""


class Tallies:
    """Of the view `scored`. It puts the ladders in the table `ladder`, where `rung` looks them up."""

    def __init__(self, db: Connection, ladders: Sequence[Ladders]) -> None:
        self._db, self._ladders = db, ladders
        self._summed: set[int] = set()
        rows = [
            {"segment": segment, "agent_decision": decision}
            | {
                column: cutoff
                for number, ladder in enumerate(ladders)
                for column, cutoff in zip(_columns(number), ladder[segment, decision], strict=False)
                if cutoff < math.inf
            }
            for segment, decision in ladders[0]
        ]
        types = {"segment": "VARCHAR", "agent_decision": "VARCHAR"}
        types |= {column: "DOUBLE" for number in range(len(ladders)) for column in _columns(number)}
        query = f"SELECT unnest(from_json(?, '{json.dumps([types])}'), recursive := true)"
        db.execute(f"CREATE OR REPLACE TEMP TABLE ladder AS {query}", [json.dumps(rows)])

    def rung(self, number: int) -> str:
        """SQL for the rung of a `score` on one of the ladders."""
        reached = [f"WHEN score >= {column} THEN {rung}" for rung, column in enumerate(_columns(number), start=1)]
        return f"CASE {' '.join(reversed(reached))} ELSE 0 END::TINYINT"

    def on_ladder(self, number: int, after_import: int) -> tuple[Tally, ...]:
        if after_import not in self._summed:
            self._sum_up(after_import)
        rows = self._db.execute(f"""
            SELECT
                segment, human_decision, proposed, result, second, why, rung{number}, sum(tickets)::BIGINT,
                min(first), max(last), sum(recent)::BIGINT, sum(severe)::BIGINT, sum(reviewed)::BIGINT,
                sum(excused)::BIGINT, sum(amount)
            FROM "tallies{after_import}" GROUP BY ALL ORDER BY ALL
        """).fetchall()
        outcomes, seconds = {outcome.value: outcome for outcome in Outcome}, list(Second)
        return tuple(
            Tally(segment, human, proposed, outcomes[outcome], tickets, seconds[second], why, rung, *rest)
            for segment, human, proposed, outcome, second, why, rung, tickets, *rest in rows
        )

    def _sum_up(self, after_import: int) -> None:
        own = f"(FROM scored WHERE first_import > {after_import:d})"
        rungs = ", ".join(f"if(counted, {self.rung(n)}, 0) AS rung{n}" for n in range(len(self._ladders)))
        self._db.execute(f"""
            CREATE OR REPLACE TEMP TABLE slices AS
            FROM (SELECT segment, agent_decision, max(dated) AS latest FROM {own} WHERE counted GROUP BY ALL)
            LEFT JOIN ladder USING (segment, agent_decision);

            CREATE OR REPLACE TEMP TABLE "tallies{after_import}" AS
            SELECT
                segment, human_decision, if(counted, agent_decision, NULL) AS proposed,
                if(counted, outcome, 'pending') AS result, second, if(counted, reason, NULL) AS why, {rungs},
                count() AS tickets, min(dated) AS first, max(dated) AS last, count() FILTER ({IS_RECENT}) AS recent,
                count() FILTER ({IS_RECENT} AND severe) AS severe, count(severe) AS reviewed,
                count() FILTER (excused) AS excused, sum(amount) AS amount
            FROM {own} LEFT JOIN slices USING (segment, agent_decision) GROUP BY ALL
        """)
        self._summed.add(after_import)


def _columns(number: int) -> list[str]:
    return [f"cutoff{number}_{rung}" for rung in range(1, RUNGS)]

"""Sums a version's outcomes into the evidence that a verdict is made from."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from secondchair.names import ALL
from secondchair.readiness.drift import NEWEST
from secondchair.readiness.evidence import OVERTURN_DAYS, Evidence, Tally
from secondchair.records import Outcome, Reason
from secondchair.versions.version import Version
from secondchair.warehouse import live_periods
from secondchair.warehouse.connection import Connection, one

RECENCY = "row_number() OVER (PARTITION BY segment ORDER BY dated DESC, draw DESC)"


class Scored:
    """A version's plan, worked out once and then summed."""

    def __init__(self, db: Connection, version: Version) -> None:
        self._db, self._version = db, version
        db.execute(
            """
            CREATE OR REPLACE TEMP TABLE scored AS
            SELECT
                segment, dated, draw, fresh, human_decision, agent_decision, outcome, reason, counted,
                abs(amount)::DOUBLE AS amount, severe, ruling IN ('team_right', 'both_fine') AS excused
            FROM plan LEFT JOIN reviewed USING (version, ticket_id) WHERE version = ?
            """,
            [version.id],
        )
        db.execute(f"""
            CREATE OR REPLACE TEMP TABLE newest AS
            SELECT segment, draw, fresh, outcome FROM scored WHERE dated IS NOT NULL QUALIFY {RECENCY} <= {NEWEST}
        """)

    def evidence(self, *, only_fresh: bool = False) -> Evidence:
        if not self._version.stored:
            return self._before_any_run()
        scope = "fresh" if only_fresh else "true"
        blocked, example = self._db.execute(
            """
            SELECT count(DISTINCT ticket_id), min(rationale) FROM (
                SELECT ticket_id, rationale FROM replays WHERE version = $1 AND reason = $2
                UNION ALL SELECT ticket_id, rationale FROM routes WHERE version = $1 AND reason = $2
            )
            """,
            [self._version.id, Reason.BLOCKED_EFFECT.value],
        ).fetchall()[0]
        by_date = self._db.execute(f"""
            SELECT segment, agent_decision, string_agg(if(outcome = 'agree', '1', '0'), '' ORDER BY dated, draw)
            FROM scored
            WHERE {scope} AND agent_decision IS NOT NULL AND dated IS NOT NULL
                AND (counted OR draw IN (SELECT draw FROM newest))
            GROUP BY ALL
        """).fetchall()
        waiting = f"SELECT segment, count() FROM newest WHERE {scope} AND outcome = 'pending' GROUP BY ALL"
        return Evidence(
            tallies=self._tallies(scope),
            by_date={(s, d): np.frombuffer(marks.encode(), "S1") == b"1" for s, d, marks in by_date},
            newest_pending=dict(self._db.execute(waiting).fetchall()),
            since_alarm=live_periods.since_alarms(self._db, self._version.id),
            blocked=blocked,
            blocked_example=example or "",
        )

    def _tallies(self, scope: str) -> tuple[Tally, ...]:
        rows = self._db.execute(f"""
            WITH shown AS (
                SELECT
                    segment, human_decision, dated, amount, severe, excused,
                    if(counted, agent_decision, NULL) AS proposed,
                    if(counted, outcome, 'pending') AS result,
                    if(counted, reason, NULL) AS why
                FROM scored WHERE {scope}
            ), ends AS (SELECT segment, proposed, max(dated) AS latest FROM shown GROUP BY ALL)
            SELECT
                segment, human_decision, proposed, result, why, count(), min(dated), max(dated),
                count() FILTER (recent), count() FILTER (recent AND severe), count(severe),
                count() FILTER (excused), sum(amount)
            FROM (
                SELECT *, dated IS NULL OR dated >= latest - INTERVAL {OVERTURN_DAYS} DAY AS recent
                FROM shown LEFT JOIN ends USING (segment, proposed)
            )
            GROUP BY ALL ORDER BY ALL
        """).fetchall()
        names: tuple[str, ...] = ("segment", "human", "proposed", "outcome", "reason", "tickets", "first", "last")
        names += ("recent", "severe", "reviewed", "excused", "amount")
        typed: Iterator[tuple[Any, ...]] = ((*row[:3], Outcome(row[3]), *row[4:]) for row in rows)
        return tuple(Tally(**dict(zip(names, row, strict=True))) for row in typed)

    def _before_any_run(self) -> Evidence:
        total = one(self._db, "SELECT count() FROM eligible")
        pending = total - math.floor(total * self._version.learn_from)
        return Evidence(
            tallies=(Tally(segment=ALL, human="", proposed=None, outcome=Outcome.PENDING, tickets=pending),)
        )


def commonest_error(db: Connection, version: Version) -> str | None:
    query = "SELECT mode(left(rationale, 300)) FROM replays WHERE version = ? AND failed"
    found: str | None = one(db, query, version.id)
    return found


def stability(db: Connection, version: str) -> tuple[int, int]:
    """Of the tickets that were run more than once: how many got the same decision each time, and how many in all."""
    query = "SELECT count() FILTER (stable), count() FROM repeated WHERE version = ?"
    stable, repeated = db.execute(query, [version]).fetchall()[0]
    return stable, repeated

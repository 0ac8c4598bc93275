"""Sums a version's outcomes into the evidence that a verdict is made from."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np

from secondchair.names import ALL
from secondchair.readiness.drift import NEWEST
from secondchair.readiness.evidence import OVERTURN_DAYS, Counts, DayCount, Evidence, InDateOrder, Second, Tally
from secondchair.readiness.parts import PartResult
from secondchair.records import Outcome, Reason
from secondchair.versions.version import Version
from secondchair.warehouse import changed_outcomes, differences, live_periods
from secondchair.warehouse.connection import Connection, one

RECENCY = "row_number() OVER (PARTITION BY segment ORDER BY dated DESC, draw DESC)"
DAY = "dated::DATE - DATE '1970-01-01'"
ANSWERED = "counted AND agent_decision IS NOT NULL"
IS_RECENT = f"(dated IS NULL OR dated >= latest - INTERVAL {OVERTURN_DAYS} DAY)"
SEEMS_WHOLE = """
    SELECT (SELECT count() FROM replays WHERE version = $1 AND repeat = 0)
        + (SELECT count() FROM precedents WHERE version = $1) + (SELECT count() FROM practice)
        >= (SELECT count() FROM eligible)
"""
PLACE = f"""
    epoch(dated)::BIGINT * {InDateOrder.SECOND} + (draw >> 39)::BIGINT * 16 + rung * 2 + (outcome = 'agree')::BIGINT
"""
RUNG = "coalesce(len([cutoff FOR cutoff IN cutoffs IF cutoff <= score]), 0)"

type Ladders = Mapping[tuple[str, str], Sequence[float]]
"""The cut-offs of each slice that has any."""


class Scored:
    """A version's plan, worked out once and then summed."""

    def __init__(self, db: Connection, version: Version, cutoffs: Ladders) -> None:
        self._db, self._version, self._rung = db, version, RUNG if cutoffs else "0"
        self.evidence, self.days = cache(self._evidence), cache(self._days)
        query = """
            SELECT unnest(?::VARCHAR[]) AS segment, unnest(?::VARCHAR[]) AS agent_decision,
                unnest(?::DOUBLE[][]) AS cutoffs
        """
        columns = [
            [segment for segment, _ in cutoffs],
            [decision for _, decision in cutoffs],
            list(map(list, cutoffs.values())),
        ]
        db.execute(f"CREATE OR REPLACE TEMP TABLE ladder AS {query}", columns)
        # Finding the gaps is a third of the work, and there are none if nothing is pending.
        is_whole = one(db, SEEMS_WHOLE, version.id) and self._sum_up(counted="true")
        if not is_whole:
            self._sum_up(counted="counted")
        wanted = "false" if is_whole else "dated IS NOT NULL"
        db.execute(f"""
            CREATE OR REPLACE TEMP TABLE newest AS
            SELECT segment, draw, first_import, outcome FROM scored WHERE {wanted} QUALIFY {RECENCY} <= {NEWEST}
        """)

    def _sum_up(self, counted: str) -> bool:
        """Returns whether every ticket is finished."""
        self._db.execute(
            f"""
            CREATE OR REPLACE TEMP TABLE scored AS
            SELECT
                segment, dated, draw, ticket_key, if(is_later_copy, 0, first_import) AS first_import, human_decision,
                agent_decision, outcome, reason, {counted} AS counted, second, severe, ({self._rung})::TINYINT AS rung,
                ruling IN ('team_right', 'both_fine') AS excused,
                -- Where only a sum differs, only the difference is at stake.
                coalesce(if(agent_decision = human_decision, overpaid + underpaid, NULL), abs(amount)::DOUBLE) AS amount
            FROM plan LEFT JOIN reviewed USING (version, ticket_id) LEFT JOIN ladder USING (segment, agent_decision)
            WHERE version = ?
            """,
            [self._version.id],
        )
        return not one(self._db, "SELECT EXISTS (FROM scored WHERE outcome = 'pending')")

    def _evidence(self, after_import: int = -1) -> Evidence:
        """Of all tickets, or only of those that are fresh since an import."""
        if not self._version.stored:
            return self._before_any_run()
        scope = f"first_import > {after_import:d}"
        blocked, example = self._db.execute(
            """
            SELECT count(DISTINCT ticket_id), min(rationale) FROM (
                SELECT ticket_id, rationale FROM replays WHERE version = $1 AND reason = $2
                UNION ALL SELECT ticket_id, rationale FROM routes WHERE version = $1 AND reason = $2
            )
            """,
            [self._version.id, Reason.BLOCKED_EFFECT.value],
        ).fetchall()[0]
        waiting = f"SELECT segment, count() FROM newest WHERE {scope} AND outcome = 'pending' GROUP BY ALL"
        return Evidence(
            tallies=self._tallies(scope),
            by_date=self._by_date(scope),
            by_day=self._by_day(scope),
            parts=self._parts(scope),
            changes=changed_outcomes.by_slice(self._db, self._version.id, after_import, self._rung),
            log_exclusion_ways=one(self._db, "SELECT log_exclusion_ways FROM counting"),
            newest_pending=dict(self._db.execute(waiting).fetchall()),
            since_alarm=self._since_alarms(),
            blocked=blocked,
            blocked_example=example or "",
        )

    def _days(self) -> dict[datetime, Counts]:
        query = "SELECT dated::DATE::TIMESTAMP, outcome, count() FROM scored WHERE counted AND dated IS NOT NULL"
        found = defaultdict[datetime, dict[str, int]](dict)
        for day, outcome, tickets in self._db.execute(f"{query} GROUP BY ALL").fetchall():
            found[day][outcome] = tickets
        return {day: Counts(**outcomes) for day, outcomes in found.items()}

    def _by_date(self, scope: str) -> dict[tuple[str, str], InDateOrder]:
        columns = self._db.execute(f"""
            SELECT segment, agent_decision, list({PLACE}) FROM scored
            WHERE {scope} AND agent_decision IS NOT NULL AND dated IS NOT NULL
                AND (counted OR draw IN (SELECT draw FROM newest))
            GROUP BY ALL
        """).fetchnumpy()
        return {
            (s, d): InDateOrder(np.sort(np.asarray(places))) for s, d, places in zip(*columns.values(), strict=True)
        }

    def _since_alarms(self) -> dict[tuple[str, str], list[Tally]]:
        alarms = live_periods.alarms(self._db, self._version.id)
        since = {after: self._tallies(f"first_import > {after:d}") for after in {after for *_, after in alarms}}
        return {(s, d): [t for t in since[after] if (t.segment, t.proposed) == (s, d)] for s, d, after in alarms}

    def _by_day(self, scope: str) -> dict[tuple[str, str], list[DayCount]]:
        """A copy of a precedent or a practice ticket counts for nothing: its answer was known."""
        rows = self._db.execute(
            f"""
            WITH taught AS (
                SELECT t.content FROM precedents JOIN tickets t USING (ticket_id) WHERE version = ?
                UNION ALL SELECT content FROM practice JOIN tickets USING (ticket_id)
            ), days AS (
                SELECT segment, agent_decision, {DAY} AS day, outcome = 'agree' AS agreed, second, rung,
                    count() AS tickets
                FROM scored ANTI JOIN (FROM copies WHERE NOT is_first OR content IN (FROM taught)) USING (draw)
                WHERE {scope} AND {ANSWERED} GROUP BY ALL
            )
            SELECT segment, agent_decision, list(day), list(agreed), list(second), list(tickets), list(rung)
            FROM days GROUP BY ALL
            """,
            [self._version.id],
        ).fetchall()
        return {
            (segment, decision): list(map(DayCount._make, zip(*lists, strict=True)))
            for segment, decision, *lists in rows
        }

    def _parts(self, scope: str) -> dict[tuple[str, str], list[tuple[int, PartResult]]]:
        query = f"""
            SELECT segment, agent_decision, rung, {differences.PART_SUMS}
            FROM differences JOIN scored USING (ticket_key)
            WHERE version = ? AND {scope} AND {ANSWERED} GROUP BY segment, agent_decision, rung, name
        """
        found = defaultdict(list)
        for segment, decision, rung, *sums in self._db.execute(query, [self._version.id]).fetchall():
            found[segment, decision].append((rung, differences.part_result(*sums)))
        return dict(found)

    def _tallies(self, scope: str) -> tuple[Tally, ...]:
        rows = self._db.execute(f"""
            WITH shown AS (
                SELECT
                    segment, human_decision, dated, amount, severe, excused, second,
                    if(counted, rung, 0) AS rung, if(counted, agent_decision, NULL) AS proposed,
                    if(counted, outcome, 'pending') AS result,
                    if(counted, reason, NULL) AS why
                FROM scored WHERE {scope}
            ), ends AS (SELECT segment, proposed, max(dated) AS latest FROM shown GROUP BY ALL)
            SELECT
                segment, human_decision, proposed, result, second, why, count(), min(dated), max(dated),
                count() FILTER (recent), count() FILTER (recent AND severe), count(severe),
                count() FILTER (excused), sum(amount), rung
            FROM (
                SELECT *, {IS_RECENT} AS recent
                FROM shown LEFT JOIN ends USING (segment, proposed)
            )
            GROUP BY ALL ORDER BY ALL
        """).fetchall()
        names = ["segment", "human", "proposed", "outcome", "second", "reason", "tickets", "first", "last"]
        names += ["recent", "severe", "reviewed", "excused", "amount", "rung"]
        typed: Iterator[tuple[Any, ...]] = ((*row[:3], Outcome(row[3]), Second(row[4]), *row[5:]) for row in rows)
        return tuple(Tally(**dict(zip(names, row, strict=True))) for row in typed)

    def _before_any_run(self) -> Evidence:
        total = one(self._db, "SELECT count() FROM eligible ANTI JOIN practice USING (ticket_id)")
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

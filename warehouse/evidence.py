"""Sums a version's outcomes into the evidence that a verdict is made from."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, cached_property, partial

from secondchair.names import ALL
from secondchair.readiness.drift import NEWEST
from secondchair.readiness.evidence import Counts, Evidence, Tally
from secondchair.readiness.parts import PartResult
from secondchair.records import Outcome, Reason
from secondchair.versions.version import Version
from secondchair.warehouse import answers, changed_outcomes, differences, imports, live_periods
from secondchair.warehouse.connection import Connection, one
from secondchair.warehouse.engine import literal
from secondchair.warehouse.plan_cache import plan_of
from secondchair.warehouse.tallies import Ladders, Tallies

RECENCY = "row_number() OVER (PARTITION BY segment ORDER BY dated DESC, draw DESC)"
ANSWERED = "counted AND agent_decision IS NOT NULL"


class Scored:
    """A version's plan, summed on each of some ladders. Only the latest one that was made on a connection works."""

    def __init__(self, db: Connection, version: Version, ladders: Sequence[Ladders]) -> None:
        self._db, self._version, self._ladders, self._tallies = db, version, ladders, Tallies(db, ladders)
        self.evidence, self.days = cache(self._evidence), cache(self._days)
        self._answers = cache(partial(answers.by_slice, db, version.id))
        db.execute(f"""
            CREATE OR REPLACE TEMP VIEW scored AS
            SELECT
                segment, dated, draw, ticket_key, if(is_later_copy, 0, first_import) AS first_import, human_decision,
                agent_decision, outcome, reason, counted, second, severe, score,
                ruling IN ('team_right', 'both_fine') AS excused,
                -- Where only a sum differs, only the difference is at stake.
                coalesce(if(agent_decision = human_decision, overpaid + underpaid, NULL), abs(amount)::DOUBLE) AS amount
            FROM {plan_of(db, version.id)}
            LEFT JOIN (FROM reviewed WHERE version = {literal(version.id)}) USING (ticket_id)
        """)
        is_pending = one(db, "SELECT EXISTS (FROM scored WHERE outcome = 'pending')")
        self._last_import = imports.latest_id(db)
        db.execute(f"""
            CREATE OR REPLACE TEMP TABLE newest AS
            SELECT segment, draw, first_import, outcome FROM scored WHERE {is_pending} AND dated IS NOT NULL
            QUALIFY {RECENCY} <= {NEWEST}
        """)

    def _evidence(self, ladder: int, after_import: int = -1) -> Evidence:
        """Of all tickets, or only of those that are fresh since an import."""
        if not self._version.stored:
            return self._before_any_run()
        if after_import >= self._last_import:
            return self._of_no_tickets
        scope, cutoffs, rung = f"first_import > {after_import:d}", self._ladders[ladder], self._tallies.rung(ladder)
        placed = {key: own.on_ladder(cutoffs.get(key, ())) for key, own in self._answers(scope).items()}
        waiting = f"SELECT segment, count() FROM newest WHERE {scope} AND outcome = 'pending' GROUP BY ALL"
        return replace(
            self._of_no_tickets,
            tallies=self._tallies.on_ladder(ladder, after_import),
            by_date={key: dated for key, (dated, _) in placed.items() if dated},
            by_day={key: by_day for key, (_, by_day) in placed.items()},
            parts=self._parts(scope, rung),
            changes=changed_outcomes.by_slice(self._db, self._version.id, after_import, rung),
            log_exclusion_ways=one(self._db, "SELECT log_exclusion_ways FROM counting"),
            newest_pending=dict(self._db.execute(waiting).fetchall()),
            since_alarm=self._since_alarms(ladder),
        )

    @cached_property
    def _of_no_tickets(self) -> Evidence:
        """A blocked side effect counts wherever it was."""
        query = """
            SELECT count(DISTINCT ticket_id), min(rationale) FROM (
                SELECT ticket_id, rationale FROM replays WHERE version = $1 AND reason = $2
                UNION ALL SELECT ticket_id, rationale FROM routes WHERE version = $1 AND reason = $2
            )
        """
        ((tickets, example),) = self._db.execute(query, [self._version.id, Reason.BLOCKED_EFFECT.value]).fetchall()
        return Evidence(blocked=tickets, blocked_example=example or "")

    def _days(self) -> dict[datetime, Counts]:
        query = "SELECT dated::DATE::TIMESTAMP, outcome, count() FROM scored WHERE counted AND dated IS NOT NULL"
        found = defaultdict[datetime, dict[str, int]](dict)
        for day, outcome, tickets in self._db.execute(f"{query} GROUP BY ALL").fetchall():
            found[day][outcome] = tickets
        return {day: Counts(**outcomes) for day, outcomes in found.items()}

    def _since_alarms(self, ladder: int) -> dict[tuple[str, str], list[Tally]]:
        alarms = live_periods.alarms(self._db, self._version.id)
        since = {after: self._tallies.on_ladder(ladder, after) for after in {after for *_, after in alarms}}
        return {(s, d): [t for t in since[after] if (t.segment, t.proposed) == (s, d)] for s, d, after in alarms}

    def _parts(self, scope: str, rung: str) -> dict[tuple[str, str], list[tuple[int, PartResult]]]:
        query = f"""
            SELECT segment, agent_decision, {rung} AS rung, {differences.PART_SUMS}
            FROM differences JOIN scored USING (ticket_key) LEFT JOIN ladder USING (segment, agent_decision)
            WHERE version = ? AND {scope} AND {ANSWERED} GROUP BY segment, agent_decision, rung, name
        """
        found = defaultdict(list)
        for segment, decision, within, *sums in self._db.execute(query, [self._version.id]).fetchall():
            found[segment, decision].append((within, differences.part_result(*sums)))
        return dict(found)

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

"""The practice tickets: which they are, and what a version has done with them."""

import json

from secondchair.readiness.evidence import Cause
from secondchair.records import DecidedTicket, Outcome, Ticket
from secondchair.screen.model import Proposed
from secondchair.warehouse import changed_outcomes
from secondchair.warehouse.connection import Connection, one
from secondchair.warehouse.replays import WantedList
from secondchair.warehouse.versions import OLDEST

MOST_USED = 30_000
REPLAYED = 3000
"""A team replays this many, in hash order."""
SAMPLE = f"(FROM practising WHERE text <> '' ORDER BY draw LIMIT {REPLAYED})"
OUTCOMES = """
    SELECT
        r.version, t.ticket_id, t.draw, stored_at, agent_decision, confidence, t.segment, t.amount,
        outcome_of(failed, agent_decision, human_decision, d.version IS NOT NULL) AS outcome
    FROM {tickets} t JOIN replays r USING (ticket_key)
    LEFT JOIN differing d ON d.version = r.version AND d.ticket_key = r.ticket_key WHERE repeat = 0
"""
EARLIER = """
    SELECT ticket_id, arg_max(outcome, stored_at) AS outcome FROM ({outcomes}) JOIN versions USING (version)
    WHERE team = $team AND version <> $version GROUP BY 1
"""
"""Each ticket's latest outcome under the team's other versions."""


def pin(db: Connection, share: float) -> None:
    """The set only ever grows, and only if the share is raised: a ticket that was practised on is no evidence."""
    if share <= pinned_share(db):
        return
    with changed_outcomes.recording(db, Cause.PRACTICE):
        db.execute(
            f"INSERT INTO practice SELECT ticket_id, true FROM ({OLDEST}) ANTI JOIN practice USING (ticket_id)",
            {"share": share},
        )
        db.execute(f"""
            UPDATE practice SET is_used = false WHERE ticket_id IN (
                SELECT ticket_id FROM practising
                ORDER BY coalesce(decided_at, opened_at) DESC NULLS LAST, draw DESC OFFSET {MOST_USED}
            )
        """)
        db.execute("UPDATE counting SET practice_share = ?", [share])


def pinned_share(db: Connection) -> float:
    return float(one(db, "SELECT practice_share FROM counting"))


def size(db: Connection) -> int:
    return int(one(db, "SELECT count() FROM practice"))


def tickets(db: Connection) -> list[DecidedTicket]:
    """In hash order."""
    query = "SELECT ticket_id, text, fields, segment, human_decision FROM practising WHERE text <> '' ORDER BY draw"
    return [
        DecidedTicket(Ticket(ticket_id, text, json.loads(fields), segment), decision)
        for ticket_id, text, fields, segment, decision in db.execute(query).fetchall()
    ]


def wanted(
    db: Connection, team: str, version: str, limit: int | None, *, misses: bool = False, errors_too: bool = False
) -> WantedList:
    """Those of the first `limit` that the version has yet to replay. `misses` keeps to those last missed."""
    rows = db.execute(
        f"""
        SELECT ticket_key, 0 AS n FROM ({_chosen(limit, misses)})
        ANTI JOIN (FROM replays WHERE version = $version AND repeat = 0 AND NOT (failed AND $errors)) USING (ticket_key)
        ORDER BY draw
        """,
        {"team": team, "version": version, "errors": errors_too},
    ).fetchnumpy()
    return WantedList(rows["ticket_key"], rows["n"])


def _chosen(limit: int | None, misses: bool) -> str:
    earlier = EARLIER.format(outcomes=OUTCOMES.format(tickets=SAMPLE))
    return f"""
        FROM {SAMPLE} WHERE NOT {misses} OR ticket_id IN (SELECT ticket_id FROM ({earlier}) WHERE outcome = 'disagree')
        ORDER BY draw LIMIT {limit or REPLAYED:d}
    """


def proposals(db: Connection, version: str) -> list[tuple[Ticket, Proposed, bool]]:
    """A version's answers on the sample, each with its ticket and whether it agreed."""
    rows = db.execute(
        f"""
        SELECT o.ticket_id, text, fields, agent_decision, o.segment, confidence, o.amount::DOUBLE, outcome = 'agree'
        FROM ({OUTCOMES.format(tickets=SAMPLE)}) o JOIN tickets USING (ticket_id)
        WHERE version = ? AND agent_decision IS NOT NULL ORDER BY o.draw
        """,
        [version],
    ).fetchall()
    return [(Ticket(name, text, json.loads(fields)), Proposed(*said), hit) for name, text, fields, *said, hit in rows]


def against_earlier(
    db: Connection, team: str, version: str, limit: int | None, *, misses: bool
) -> list[tuple[str, Outcome, Outcome | None]]:
    """Each ticket that the version has replayed, with its outcome and the team's one before."""
    outcomes = OUTCOMES.format(tickets=f"({_chosen(limit, misses)})")
    rows = db.execute(
        f"""
        SELECT ticket_id, own.outcome, earlier.outcome FROM ({outcomes}) own
        LEFT JOIN ({EARLIER.format(outcomes=outcomes)}) earlier USING (ticket_id)
        WHERE own.version = $version ORDER BY draw
        """,
        {"team": team, "version": version},
    ).fetchall()
    return [(ticket_id, Outcome(outcome), before and Outcome(before)) for ticket_id, outcome, before in rows]


def last_outcome(db: Connection, team: str, ticket_id: str) -> Outcome | None:
    """Under any version of the team."""
    earlier = EARLIER.format(outcomes=OUTCOMES.format(tickets="(FROM eligible WHERE ticket_id = $id)"))
    rows = db.execute(f"SELECT outcome FROM ({earlier})", {"team": team, "version": "", "id": ticket_id}).fetchall()
    return Outcome(rows[0][0]) if rows else None

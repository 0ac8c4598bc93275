"""One ticket in full, and all that a version did with it."""

import json
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal

from secondchair.readiness.parts import Difference
from secondchair.records import ModelCall, Outcome, Ticket, Turn
from secondchair.records.stored_replay import MODEL_CALLS, TRANSCRIPT
from secondchair.warehouse import differences
from secondchair.warehouse.connection import Connection, first, one
from secondchair.warehouse.left_out import WHY, LeftOut


@dataclass(frozen=True, kw_only=True)
class TeamRun:
    decision: str | None
    outcome: Outcome | None
    """None for a run in production, which is not compared here."""
    reason: str | None
    confidence: float | None
    rationale: str
    seconds: float
    transcript: list[Turn]
    calls: list[ModelCall]
    differences: list[Difference]
    """The parts in which the team and the person differ."""


@dataclass(frozen=True, kw_only=True)
class TicketDetail:
    ticket: Ticket
    """As the team saw it."""
    dated: datetime | None
    amount: Decimal | None
    human_decision: str
    left_out: LeftOut | None
    run: TeamRun | None


def ticket_detail(db: Connection, version: str, ticket_id: str) -> TicketDetail | None:
    query = f"""
        SELECT ticket_key, text, fields, segment, coalesce(decided_at, opened_at), amount, human_decision, {WHY}
        FROM (FROM tickets WHERE ticket_id = $id)
    """
    for key, text, fields, segment, dated, amount, human, why in db.execute(
        query, {"version": version, "id": ticket_id}
    ).fetchall():
        return TicketDetail(
            ticket=Ticket(ticket_id, text, json.loads(fields), segment),
            dated=dated,
            amount=amount,
            human_decision=human,
            left_out=why and LeftOut(why),
            run=_replayed(db, version, ticket_id, key, human) or live_run(db, version, ticket_id),
        )
    return None


def _replayed(db: Connection, version: str, ticket_id: str, key: int, human: str) -> TeamRun | None:
    """Transcripts can be large, so the row is found first and only its own is read."""
    query = "SELECT rowid, ticket_key FROM replays WHERE version = ? AND ticket_id = ? AND repeat = 0"
    if (found := first(db, f"{query} ORDER BY ticket_key = ? DESC, stored_at DESC", version, ticket_id, key)) is None:
        return None
    return _run(db, f"replays WHERE rowid = {found[0]:d}", human, differences.of_ticket(db, version, found[1]))


def live_run(db: Connection, version: str, ticket_id: str) -> TeamRun | None:
    """Once its route has been imported. It is withheld while a person has yet to decide the ticket."""
    query = "SELECT rowid FROM routes WHERE version = $1 AND ticket_id = $2 AND has_replay"
    place = one(db, f"{query} AND (executed OR $2 IN (SELECT ticket_id FROM tickets))", version, ticket_id)
    return None if place is None else _run(db, f"routes WHERE rowid = {place:d}", None, [])


def _run(db: Connection, source: str, human: str | None, differing: list[Difference]) -> TeamRun:
    query = f"""
        SELECT
            standing_decision(agent_decision, confidence, coalesce(min_confidence, 0)) AS decision,
            outcome_of(failed, decision, ?, ?),
            if(decision IS NULL AND agent_decision IS NOT NULL, 'low_confidence', reason),
            confidence, rationale, seconds, transcript, calls
        FROM (FROM {source}) LEFT JOIN versions USING (version)
    """
    ((decision, outcome, reason, confidence, rationale, seconds, transcript, calls),) = db.execute(
        query, [human, bool(differing)]
    ).fetchall()
    return TeamRun(
        decision=decision,
        outcome=None if human is None else Outcome(outcome),
        reason=reason,
        confidence=confidence,
        rationale=rationale,
        seconds=seconds,
        transcript=TRANSCRIPT.validate_json(transcript),
        calls=MODEL_CALLS.validate_json(calls),
        differences=differing,
    )

"""The entries of production's route log."""

from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import TypeAdapter, ValidationError

from secondchair.gate.claims import Claim
from secondchair.gate.jsonl import LogEntry
from secondchair.gate.permit import now
from secondchair.gate.route import Route
from secondchair.records import Replay
from secondchair.records.stored_replay import StoredReplay

FORMAT = 2
ROUTED, ACTIONS_ENDED = "routed", "actions_ended"


@dataclass(frozen=True, kw_only=True)
class Routed:
    """What became of one ticket."""

    at: datetime
    ticket_id: str
    version: str
    segment: str
    execute: bool
    code: str
    decision: str | None = None
    state: str | None = None
    """Of its claim, if it has one."""
    paid: float | None = None
    replay: StoredReplay | None = None
    """None where the caller ran the team."""


@dataclass(frozen=True, kw_only=True)
class Ended:
    """How a route's actions ended."""

    at: datetime
    ticket_id: str
    state: str


_READERS: dict[str, TypeAdapter[Routed] | TypeAdapter[Ended]] = {
    ROUTED: TypeAdapter(Routed),
    ACTIONS_ENDED: TypeAdapter(Ended),
}


def route_entry(ticket_id: str, version: str, segment: str, decision: str | None, route: Route) -> LogEntry:
    about = {"version": version, "segment": segment, "decision": decision}
    return _entry(ROUTED, ticket_id) | about | {"execute": route.execute, "code": route.code}


def replay_part(replay: Replay) -> LogEntry:
    """Without the prompts and the cache's answers, which would make an entry many times as long."""
    stored = StoredReplay.of(replace(replay, calls=[replace(call, sent=[]) for call in replay.calls], answers={}))
    proposal = {name: getattr(replay.proposal, name) for name in replay.proposal.__slots__}
    return {"replay": vars(stored) | {"proposal": proposal}}


def ending_entry(claim: Claim, why: str) -> LogEntry:
    """A route whose entry has the state "claimed" or "started" was carried out only if one of these says so."""
    return _entry(ACTIONS_ENDED, claim.ticket_id) | {"state": claim.state, "done": claim.done, "why": why}


def read_entry(entry: LogEntry) -> Routed | Ended | None:
    """None for one that is damaged, or of another kind."""
    try:
        reader = _READERS.get(str(entry.get("event"))) if entry.get("format") in (1, 2) else None
        return reader.validate_python(entry) if reader else None
    except ValidationError:
        return None


def _entry(event: str, ticket_id: str) -> LogEntry:
    return {"at": now().isoformat(), "format": FORMAT, "event": event, "ticket_id": ticket_id}

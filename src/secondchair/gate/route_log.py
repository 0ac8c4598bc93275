"""Production's record of what it did with each ticket."""

import hashlib
import os
import secrets
import threading
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from secondchair.gate import jsonl
from secondchair.gate.jsonl import LogEntry
from secondchair.gate.permit import now
from secondchair.gate.route import Route
from secondchair.records import Replay, Ticket
from secondchair.records.stored_replay import StoredReplay

FORMAT = 1
ROUTED, ACTION_FAILED = "routed", "action_failed"


@dataclass(frozen=True, kw_only=True)
class Routed:
    """What became of one ticket."""

    at: datetime
    ticket_id: str
    version: str
    segment: str
    execute: bool
    code: str
    replay: StoredReplay


_ROUTED = TypeAdapter(Routed)


class RouteLog:
    """A folder in which each process has a file of its own for each day, so that any number can write at once."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._writer, self._lock = folder, secrets.token_hex(6), threading.Lock()

    def files(self) -> list[Path]:
        return sorted(self._folder.glob("*.jsonl"))

    def add_route(self, ticket: Ticket, version: str, route: Route, replay: Replay) -> None:
        """Without the prompts and the cache's answers, which would make it many times as long."""
        short = replace(replay, calls=[replace(call, sent=[]) for call in replay.calls], answers={})
        details = {"version": version, "segment": ticket.segment, "execute": route.execute, "code": route.code}
        self._write(ROUTED, ticket.id, details | {"replay": asdict(StoredReplay.of(short))}, durable=route.execute)

    def add_action_failure(self, ticket_id: str, why: str) -> None:
        self._write(ACTION_FAILED, ticket_id, {"why": why}, durable=True)

    def erase(self, ticket_ids: Collection[str]) -> None:
        for file in self.files():
            jsonl.blank(file, lambda entry: entry.get("ticket_id") in ticket_ids)

    def _write(self, event: str, ticket_id: str, details: LogEntry, *, durable: bool) -> None:
        entry = {"format": FORMAT, "event": event, "ticket_id": ticket_id} | details
        with self._lock:
            jsonl.append(self._folder / f"{now():%Y-%m-%d}-{self._writer}.jsonl", entry, durable=durable)

    def claim(self, ticket_id: str) -> bool:
        """True only the first time that any process routes this ticket."""
        name = hashlib.sha256(ticket_id.encode()).hexdigest()[:32]
        shelf = self._folder / "routed" / name[:2]
        shelf.mkdir(parents=True, exist_ok=True)
        try:
            with (shelf / name).open("x") as mark:
                os.fsync(mark.fileno())
        except FileExistsError:
            return False
        return True


def read_routes(file: Path, start: int) -> Iterator[tuple[int, Routed | None]]:
    """Each line from a byte offset, with the offset after it. None for one that is damaged, or is no route."""
    for end, entry in jsonl.read(file, start):
        try:
            is_route = entry and (entry.get("format"), entry.get("event")) == (FORMAT, ROUTED)
            yield end, _ROUTED.validate_python(entry) if is_route else None
        except ValidationError:
            yield end, None

"""Every change to the permit: made under its lock, and written to its log."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TypedDict, cast

from filelock import FileLock

from secondchair.gate import jsonl
from secondchair.gate.permit import Grant, Permit


class PermitEvent(StrEnum):
    APPROVED = "approved"
    RENEWED = "renewed"
    REVOKED = "revoked"


class PermitLogEntry(TypedDict):
    """A line of the log. It also holds every other field of the grant."""

    at: str
    event: PermitEvent
    by: str
    team: str
    version: str
    reason: str
    segment: str
    decision: str
    share: float


class PermitStore:
    def __init__(self, path: Path) -> None:
        self.path, self._log = path, path.with_name(f"{path.stem}-log.jsonl")

    def read(self) -> Permit | None:
        """None where production would find none that it can use."""
        try:
            return Permit.read(self.path)
        except OSError, ValueError:
            return None

    def history(self) -> list[PermitLogEntry]:
        return (
            [cast(PermitLogEntry, entry) for _, entry in jsonl.read(self._log) if entry] if self._log.exists() else []
        )

    @contextmanager
    def locked(self) -> Iterator[Permit | None]:
        """So that a renewal cannot bring back what someone has just revoked."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            yield self.read()

    def grant(self, permit: Permit, event: PermitEvent, by: str, grants: Sequence[Grant]) -> Permit:
        """Logged first: no grant is in force that the log does not show."""
        for grant in grants:
            self._record(permit, event, by, grant, "")
        kept = {grant.key: grant for grant in (*permit.slices, *grants)}
        permit = permit.with_slices(kept.values())
        permit.write(self.path)
        return permit

    def withdraw(self, permit: Permit, by: str, reasons: Sequence[tuple[Grant, str]]) -> Permit:
        """Written first: nothing may stand in the way of stopping."""
        gone = {grant.key for grant, _ in reasons}
        permit = permit.with_slices(g for g in permit.slices if g.key not in gone)
        try:
            permit.write(self.path)
        except OSError:
            self.path.unlink()  # even a full disk allows this, and it stops every slice
            raise
        for grant, reason in reasons:
            self._record(permit, PermitEvent.REVOKED, by, grant, reason)
        return permit

    def _record(self, permit: Permit, event: PermitEvent, by: str, grant: Grant, reason: str) -> None:
        entry = {"event": event, "by": by, "team": permit.team, "version": permit.version, "reason": reason}
        jsonl.append(self._log, entry | grant.model_dump(mode="json", exclude_none=True))

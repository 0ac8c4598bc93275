"""Every change to the permit. Each touches only the grants that it names, and is written to the permit's log."""

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, TypedDict, cast

from secondchair.gate.jsonl import LogEntry
from secondchair.gate.permit import Grant, Permit, now
from secondchair.gate.store import Store
from secondchair.names import slice_name

AUDITOR = "the audit"

type Reasons = Sequence[tuple[Grant, str]]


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


def grant_of(entry: Mapping[str, object]) -> Grant:
    return Grant.model_validate_json(json.dumps({key: entry[key] for key in entry.keys() & Grant.model_fields}))


class PermitState(NamedTuple):
    log: Sequence[PermitLogEntry]
    text: str | None

    @property
    def permit(self) -> Permit | None:
        return _parsed(self.text)

    def since(self, earlier: PermitState) -> list[str]:
        """A sentence for each change."""
        logged = self.log[len(earlier.log) :]
        said = [f"{slice_name(e['segment'], e['decision'])} was {e['event']} by {e['by']}." for e in logged]
        return said or ["The permit was replaced."] * (self.text != earlier.text)


class Permits:
    """A renewal or a revocation is worked out from the permit as read, and again if another change came first."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def read(self) -> Permit | None:
        """None where production would find none that it can use."""
        return _parsed(self._store.permit())

    def history(self) -> list[PermitLogEntry]:
        return cast(list[PermitLogEntry], self._store.permit_log())

    def state(self) -> PermitState:
        return PermitState(self.history(), self._store.permit())

    def approve(self, draft: Permit, seen: PermitState) -> Permit | None:
        """Adds the draft's grants. None, with nothing written, if the permit is no longer as the signer saw it."""
        standing, by, kept, entries = seen.permit, draft.slices[0].approved_by, [], []
        if standing and standing.version == draft.version:
            kept = [standing.with_own_terms(grant) for grant in standing.slices]
        elif standing:
            why = f"Replaced by a permit for version {draft.version}."
            entries = [_entry(standing, PermitEvent.REVOKED, by, grant, why) for grant in standing.slices]
        entries += [_entry(draft, PermitEvent.APPROVED, by, grant) for grant in draft.slices]
        permit = draft.with_slices(
            {grant.key: grant for grant in (*kept, *draft.slices)}.values(), standing.screens if standing else None
        )
        is_as_seen = not self.state().since(seen)
        return (
            permit if is_as_seen and self._store.swap_permit(seen.text, permit.text(), entries, is_stop=False) else None
        )

    def renew(self, judged: Permit, renewed: Sequence[Grant]) -> list[Grant]:
        """Only those that still stand as they were judged: it must not bring back what was revoked meanwhile."""
        while standing := _parsed(old := self._store.permit()):
            same = {g.key: g for g in renewed if standing.grants.get(g.key) == judged.grants[g.key]}
            permit = standing.with_slices((standing.grants | same).values())
            entries = [_entry(permit, PermitEvent.RENEWED, AUDITOR, grant) for grant in same.values()]
            if not same or self._store.swap_permit(old, permit.text(), entries, is_stop=False):
                return list(same.values())
        return []

    def withdraw(self, by: str, choose: Callable[[Permit], Reasons]) -> list[Grant]:
        while (standing := _parsed(old := self._store.permit())) and standing.slices and (chosen := choose(standing)):
            gone = {grant.key for grant, _ in chosen}
            permit = standing.with_slices(grant for grant in standing.slices if grant.key not in gone)
            entries = [_entry(standing, PermitEvent.REVOKED, by, grant, why) for grant, why in chosen]
            if self._store.swap_permit(old, permit.text(), entries, is_stop=True):
                return [grant for grant, _ in chosen]
        return []


def _parsed(text: str | None) -> Permit | None:
    try:
        return None if text is None else Permit.parse(text)
    except ValueError:
        return None


def _entry(permit: Permit, event: PermitEvent, by: str, grant: Grant, reason: str = "") -> LogEntry:
    entry = {"at": now().isoformat(), "id": secrets.token_hex(8), "event": event, "by": by, "reason": reason}
    return entry | {"team": permit.team, "version": permit.version} | grant.model_dump(mode="json", exclude_none=True)

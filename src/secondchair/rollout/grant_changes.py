"""What an approval changes, or once changed, as before and after."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from secondchair.formatting import percent
from secondchair.gate.permit import Grant, Permit, now
from secondchair.gate.permits import PermitEvent, PermitLogEntry, grant_of
from secondchair.names import SliceKey
from secondchair.rollout.descriptions import actions_named, daily_named

NOT_LIVE = "not live"
RECENT = timedelta(days=30)


class TeamGrant(NamedTuple):
    team: str
    version: str
    grant: Grant

    @property
    def terms(self) -> dict[str, str]:
        grant, bar = self.grant, (self.grant.policy or {}).get("min_consistency")
        return {
            "Team": f"{self.team} ({self.version[:8]})",
            "Share": f"{grant.share * 100:g}%",
            "Amount cap": "none" if grant.max_amount is None else f"{grant.max_amount:,.2f}",
            "Daily limit": daily_named(grant),
            "Actions": actions_named(grant) or "none",
            "Scope": f"a score of {grant.scope.cutoff:.3f} or more" if grant.scope else "the whole slice",
            "Bar": f"{bar * 100:.6g}%" if isinstance(bar, float) else "a second person" if bar else "the permit's",
            "Models": ", ".join(grant.models or ()) or "none",
            "Agrees at least": percent(grant.evidence.lower_bound),
        }


class Term(NamedTuple):
    name: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.name}: {self.after}" + f" (was {self.before})" * (self.before not in (NOT_LIVE, self.after))


@dataclass(frozen=True)
class GrantChange:
    """Of one slice. One of the two sides may be missing."""

    before: TeamGrant | None
    after: TeamGrant | None

    @property
    def subject(self) -> TeamGrant:
        found = self.after or self.before
        assert found
        return found

    @property
    def terms(self) -> list[Term]:
        before, after = (side.terms if side else {} for side in (self.before, self.after))
        return [Term(name, before.get(name, NOT_LIVE), after.get(name, NOT_LIVE)) for name in before | after]

    @property
    def changed(self) -> list[Term]:
        return [term for term in self.terms if term.before != term.after]

    @property
    def summary(self) -> str:
        name = self.subject.grant.name
        if not self.after:
            return f"{name} of {self.subject.team} is revoked, since a permit is for one version of one team."
        if not self.before:
            return f"{name} goes live."
        return f"{name} changes. {'; '.join(map(str, self.changed))}." if self.changed else f"{name} keeps its terms."


def changes_of(standing: Permit | None, draft: Permit) -> list[GrantChange]:
    """Revocations come first. A live slice that the draft does not touch is left out."""
    before = {g.key: TeamGrant(standing.team, standing.version, g) for g in standing.slices} if standing else {}
    live = {key: own for key, own in before.items() if not own.grant.has_lapsed}
    lost = [own for key, own in live.items() if own.version != draft.version and key not in draft.grants]
    return [
        *(GrantChange(own, None) for own in lost),
        *(GrantChange(live.get(grant.key), TeamGrant(draft.team, draft.version, grant)) for grant in draft.slices),
    ]


@dataclass(frozen=True, kw_only=True)
class LoggedChange:
    at: datetime
    event: PermitEvent
    by: str
    reason: str
    change: GrantChange


def logged_changes(log: Sequence[PermitLogEntry]) -> Iterator[LoggedChange]:
    """Oldest first."""
    live: dict[SliceKey, TeamGrant] = {}
    for entry in log:
        own, event = TeamGrant(entry["team"], entry["version"], grant_of(entry)), PermitEvent(entry["event"])
        before = live.pop(own.grant.key, None)
        if event is not PermitEvent.REVOKED:
            live[own.grant.key] = own
        yield LoggedChange(
            at=datetime.fromisoformat(entry["at"]),
            event=event,
            by=entry["by"],
            reason=entry["reason"],
            change=GrantChange(own, None) if event is PermitEvent.REVOKED else GrantChange(before, own),
        )


def recent_revocations(changes: Sequence[LoggedChange]) -> list[LoggedChange]:
    """Of the slices that were not approved again, for the version that was approved last. Newest first."""
    latest = {logged.change.subject.grant.key: logged for logged in changes}
    version = changes[-1].change.subject.version if changes else None
    revoked = (c for c in latest.values() if c.event is PermitEvent.REVOKED and c.change.subject.version == version)
    return sorted((c for c in revoked if now() - c.at < RECENT), key=lambda logged: logged.at, reverse=True)

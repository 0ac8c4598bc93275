"""The audit: does the permit still deserve to stand? It renews each slice, or revokes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from secondchair.backtest.score import score_version
from secondchair.config import Config
from secondchair.config.policy import Policy
from secondchair.formatting import count
from secondchair.gate.permit import LIFETIME, Grant, Permit, now
from secondchair.gate.store import PermitEvent, PermitStore
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.drift import Cusum
from secondchair.readiness.result import Readiness
from secondchair.rollout.approval import proof
from secondchair.rollout.grant_limits import counting_hash
from secondchair.rollout.notifications import tell_lapsing, tell_revoked
from secondchair.warehouse import health, live_periods, routes, versions
from secondchair.warehouse.connection import Connection, Warehouse

AUDITOR = "the audit"


@dataclass(frozen=True)
class Audit:
    """Each slice of the permit, with what became of it and why."""

    renewed: list[tuple[Grant, str]] = field(default_factory=list)
    revoked: list[tuple[Grant, str]] = field(default_factory=list)
    left: list[tuple[Grant, str]] = field(default_factory=list)
    """They stand until they expire."""

    @property
    def summary(self) -> str:
        kinds = {"Revoked": self.revoked, "Renewed": self.renewed, "Not renewed": self.left}
        lines = [f"{kind}: {grant.name}. {why}" for kind, found in kinds.items() for grant, why in found]
        return "\n".join(lines) or "No slice is live, so there is nothing to audit."


def audit(config: Config, warehouse: Warehouse) -> Audit:
    store, found = PermitStore(config.paths.permit), Audit()
    with store.locked() as permit:
        if permit is None or not permit.slices:
            return found
        with warehouse.transaction() as db:
            # Judged by the policy that was signed: loosening the config must not loosen the audit.
            policy = Policy.model_validate(permit.policy)
            with _scored_under(db, config, permit.version, policy):
                readiness = score_version(db, config, versions.load(db, permit.version), policy)
                for grant in permit.slices:
                    _judge(db, permit, grant, readiness, counting_hash(db, config, permit.version), found)
            if found.revoked:
                permit = store.withdraw(permit, AUDITOR, found.revoked)
                live_periods.end(db, [grant for grant, _ in found.revoked])
                live_periods.latch(db, permit.version, found.revoked)
                tell_revoked(db, permit, AUDITOR, found.revoked)
            renewed = [grant for grant, _ in found.renewed]
            live_periods.extend(db, renewed)
            tell_lapsing(db, permit, found.left)
        if renewed:
            store.grant(permit, PermitEvent.RENEWED, AUDITOR, renewed)
    return found


def cusum_of(permit: Permit, grant: Grant) -> Cusum:
    if grant.second_person:
        return Cusum.for_second_person(grant.second_person)
    return Cusum.for_bar(permit.policy["min_consistency"])


@contextmanager
def _scored_under(db: Connection, config: Config, version: str, policy: Policy) -> Iterator[None]:
    """Only for now: an audit starts no attempt, and must not change what readers see."""
    before = versions.as_last_scored(db, version, config.policy)
    versions.score_under(db, version, policy)
    yield
    versions.score_under(db, version, before)


def _judge(db: Connection, permit: Permit, grant: Grant, readiness: Readiness, counting: str, found: Audit) -> None:
    agreed = live_periods.audited(db, permit.version, grant)
    part = next(iter(readiness.part(grant.decision, grant.segment)), None)
    models = set(health.reported_models(db, permit.version)) - set(permit.models)
    if cusum_of(permit, grant).alarmed(agreed):
        since = (
            f"people differed on {int((~agreed).sum()):,} of the {count(len(agreed), 'ticket')} audited since approval"
        )
        found.revoked.append((grant, f"Drift alarm: {since}, and too many of those came close together."))
    elif models:
        found.revoked.append((grant, f"The provider now reports another model: {', '.join(sorted(models))}."))
    elif part and (failed := [c.name for c in part.criteria if c.verdict is Verdict.NO_GO]):
        found.revoked.append((grant, f"It is now NO_GO on: {', '.join(failed).lower()}."))
    elif grant.expires_at <= now():
        found.left.append((grant, "It has lapsed. Only a person can approve it again."))
    elif grant.counting not in (None, counting):
        found.left.append((grant, "The settings that say what counts and agrees have changed. Approve it again."))
    elif part is None or part.verdict is not Verdict.GO:
        waiting = [c.name for c in part.criteria if c.verdict is not Verdict.GO] if part else ["its tickets"]
        found.left.append((grant, f"It is not GO at present, and waits on: {', '.join(waiting).lower()}."))
    elif routes.none_match(db, grant):
        found.left.append((grant, "No id in the route log is in the export. Production must use the export's ids."))
    elif len(agreed) <= grant.audited and not routes.show_no_traffic(db, grant):
        found.left.append((grant, "No new human decision has come in for it. Is the export up to date?"))
    else:
        update = {"expires_at": now() + LIFETIME, "audited": len(agreed), "evidence": proof(part)}
        found.renewed.append(
            (grant.model_copy(update=update), f"{count(len(agreed) - grant.audited, 'new ticket')} audited.")
        )

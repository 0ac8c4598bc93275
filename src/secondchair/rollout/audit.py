"""The audit: does the permit still deserve to stand? It renews a slice only on what it could see, or revokes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from secondchair.backtest.score import fill_cache
from secondchair.backtest.verdicts import score_version
from secondchair.config.policy import Policy
from secondchair.config.schema import Config
from secondchair.formatting import count
from secondchair.gate.permit import LIFETIME, Grant, Permit, now
from secondchair.gate.permits import AUDITOR, Permits
from secondchair.gate.stores import store_of
from secondchair.intake.permit_import import follow_permit_log
from secondchair.names import slice_key
from secondchair.readiness.criteria import Check, Verdict
from secondchair.readiness.drift import Cusum
from secondchair.readiness.result import Readiness, Slice
from secondchair.readiness.slices import Cutoffs
from secondchair.records.replay import FALLBACK_MARK
from secondchair.rollout.approval import proof
from secondchair.rollout.grant_limits import counting_hash
from secondchair.rollout.notifications import tell_lapsing, tell_unfinished
from secondchair.warehouse import health, live_periods, routes, screens, versions
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.warehouse.routes import GrantTraffic

MOST_UNDECIDED = 0.1
STAYS_PROVED = (Check.CONSISTENCY, Check.SPREAD, Check.RECOUNT, Check.OWN_RECORD)
"""Once proved for a grant, these hold until they are proved false."""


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
    permits, found = Permits(store := store_of(config.paths)), Audit()
    follow_permit_log(config, warehouse)
    if (permit := permits.read()) and permit.slices:
        with warehouse.transaction() as db:
            _judge_all(db, config, permit, found)
        reasons = {grant.key: why for grant, why in found.revoked}
        permits.withdraw(
            AUDITOR,
            lambda standing: [
                (g, reasons[g.key]) for g in standing.slices if g.key in reasons and standing.version == permit.version
            ],
        )
        renewed = permits.renew(permit, [grant for grant, _ in found.renewed])
        found = replace(found, renewed=[(grant, why) for grant, why in found.renewed if grant in renewed])
        follow_permit_log(config, warehouse)
    unfinished = store.unfinished()
    with warehouse.transaction() as db:
        tell_unfinished(db, config, unfinished)
        if permit:
            tell_lapsing(db, permit, found.left)
    return found


def cusum_of(permit: Permit, grant: Grant) -> Cusum:
    rate = grant.second_person
    cusum = Cusum.for_second_person(rate) if rate else Cusum.for_bar(permit.policy_of(grant)["min_consistency"])
    return replace(cusum, limit=grant.drift_limit or cusum.limit)


def _judge_all(db: Connection, config: Config, permit: Permit, found: Audit) -> None:
    """Each grant is judged by the policy that was signed for it: loosening the config must not loosen the audit."""
    if all(entry.version != permit.version for entry in versions.listing(db)):
        found.left.extend(
            (grant, "This warehouse has no outcome of its version. Run a backtest.") for grant in permit.slices
        )
        return
    version, counting = versions.load(db, permit.version), counting_hash(db, config, permit.version)
    alike = defaultdict(list)
    for grant in permit.slices:
        policy = Policy.model_validate(permit.policy_of(grant))
        # Grants that were proved together, on one rung, are judged together.
        alike[
            policy.model_dump_json(),
            grant.scope.screen if grant.scope else None,
            grant.pooled and (grant.segment, grant.scope),
        ].append(grant)
    for (signed, screen, _), grants in alike.items():
        if screen and not screens.exists(db, screen):
            found.left.extend((grant, "This warehouse does not have its screen. Approve it again.") for grant in grants)
            continue
        with _scored_under(db, config, version.id, policy := Policy.model_validate_json(signed), screen):
            readiness = score_version(db, config, version, policy, _signed_cutoffs(grants) if screen else None)
            _judge(db, permit, grants, readiness, counting, found)
    fill_cache(db, version)


def _judge(
    db: Connection, permit: Permit, grants: Sequence[Grant], readiness: Readiness, counting: str, found: Audit
) -> None:
    """The grants are all pooled or none is. They are renewed until the same moment."""
    together, *each = live_periods.audited(
        db, permit.version, [grants if grants[0].pooled else [], *([grant] for grant in grants)]
    )
    parts, expires_at = {part.key: part for part in readiness.slices}, now() + LIFETIME
    reported = cache(partial(health.reported_models, db, permit.version))
    for grant, agreed, traffic in zip(grants, each, routes.traffic(db, grants), strict=True):
        part, new = parts.get(grant.key), max(0, len(agreed) - grant.audited)
        if grant.pooled and cusum_of(permit, grant).alarmed(together):
            found.revoked.append((grant, _drift_alarm(together, " for the decisions that were proved together")))
        elif why := _why_revoked(db, permit, grant, part, agreed, reported(grant.approved_at)):
            found.revoked.append((grant, why))
        elif part is None:
            found.left.append((grant, "It has no tickets at present."))
        elif why := _why_not_renewed(db, grant, part, counting) or _what_was_not_seen(traffic, new > 0):
            found.left.append((grant, why))
        else:
            update = {"expires_at": expires_at, "audited": len(agreed), "evidence": proof(part)}
            found.renewed.append((grant.model_copy(update=update), f"{count(new, 'new ticket')} audited."))


def _signed_cutoffs(grants: Sequence[Grant]) -> Cutoffs:
    """Any other slice takes the first grant's, which in a pool is the one that they share."""
    cutoffs = {grant.key: grant.scope.cutoff for grant in grants if grant.scope}
    return lambda segment, decision: (cutoffs.get(slice_key(segment, decision), cutoffs[grants[0].key]),)


@contextmanager
def _scored_under(db: Connection, config: Config, version: str, policy: Policy, screen: str | None) -> Iterator[None]:
    """Only for now: an audit starts no attempt, and must not change what readers see."""
    before, planned = versions.as_last_scored(db, version, config.policy), screens.planned(db, version)
    versions.score_under(db, version, policy)
    screens.plan(db, version, screen)
    yield
    versions.score_under(db, version, before)
    screens.plan(db, version, planned)


def _drift_alarm(agreed: NDArray[np.bool_], which: str = "") -> str:
    since = f"{int((~agreed).sum()):,} of the {count(len(agreed), 'ticket')} audited since approval"
    return f"Drift alarm{which}: people differed on {since}, and too many of those came close together."


def _why_revoked(
    db: Connection, permit: Permit, grant: Grant, part: Slice | None, agreed: NDArray[np.bool_], reported: Sequence[str]
) -> str | None:
    if earlier := live_periods.alarm(db, permit.version, grant):  # an audit that was killed before it could revoke
        return earlier
    if cusum_of(permit, grant).alarmed(agreed):
        return _drift_alarm(agreed)
    # The gate hands a fallback's answers to people, unless the grant names it. An outage is no reason to revoke.
    if models := {name for name in reported if not name.endswith(FALLBACK_MARK)} - set(permit.models_of(grant)):
        return f"The provider now reports another model: {', '.join(sorted(models))}."
    # The alarm above, at the grant's own limit, stands in for the drift criterion.
    own_alarm = () if live_periods.predates_warehouse(db, grant) else (Check.DRIFT,)
    failed = [c.name for c in part.criteria if c.verdict is Verdict.NO_GO and c.check not in own_alarm] if part else []
    return f"It is now NO_GO on: {', '.join(failed).lower()}." if failed else None


def _why_not_renewed(db: Connection, grant: Grant, part: Slice, counting: str) -> str | None:
    if grant.has_lapsed:
        return "It has lapsed. Only a person can approve it again."
    if live_periods.predates_warehouse(db, grant):
        return "The warehouse was made anew after it was approved. Approve it again."
    if grant.counting not in (None, counting):
        return "The settings that say what counts and agrees have changed. Approve it again."
    waiting = [c.name for c in part.criteria if c.verdict is Verdict.NEED_MORE_DATA and c.check not in STAYS_PROVED]
    return f"It is not GO at present, and waits on: {', '.join(waiting).lower()}." if waiting else None


def _what_was_not_seen(traffic: GrantTraffic, has_new_decisions: bool) -> str | None:
    if traffic.routed and not traffic.matched:
        return "No id in the route log is in the export. Is it up to date, and does production use its ids?"
    if traffic.undecided > MOST_UNDECIDED * traffic.due:
        tickets = f"{traffic.undecided:,} of the {count(traffic.due, 'ticket')} that it left to people as the audit"
        return f"The export has no decision for {tickets} over a week ago. Misses stay open longest."
    if not has_new_decisions and (traffic.executed or not traffic.routed):
        return "No new human decision has come in for it. Is the export up to date?"
    if not traffic.routed:
        return "The route log has nothing new. Does production write it where this project reads it?"
    return None

"""Signing takes two steps: a draft, shown as before and after, and the confirmation of exactly that draft."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from secondchair.backtest.current_team import current_spec, unrunnable_actions
from secondchair.backtest.score import last_readiness, start_attempt
from secondchair.config import Config
from secondchair.errors import SecondchairError
from secondchair.gate.permit import Grant, Permit
from secondchair.gate.permits import Permits, PermitState
from secondchair.gate.stores import local_store, store_of
from secondchair.hashing import digest
from secondchair.intake.permit_import import follow_permit_log
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Readiness
from secondchair.rollout.approval import Approval, granted, proof
from secondchair.rollout.descriptions import evidence_named
from secondchair.rollout.grant_changes import GrantChange, changes_of
from secondchair.warehouse.connection import Connection, Warehouse

UNAUDITABLE = "Tickets have no id column, so they cannot be audited, and this permit will not be renewed."
OF_THE_MOMENT = {"approved_at", "expires_at", "approved_import"}
"""The fields of a grant that are set as it is signed."""


@dataclass(frozen=True, kw_only=True)
class Draft:
    approval: Approval
    permit: Permit
    """It holds only the grants that would be added or replaced."""
    standing: PermitState
    settings: Mapping[str, str]
    """A hash of each table of the config."""
    notes: Sequence[str]
    """What would keep the permit from working as its signer expects."""

    @property
    def heading(self) -> str:
        permit = self.permit
        return f"Team {permit.team}, version {permit.version}, robustness {permit.robustness:g}:"

    @property
    def changes(self) -> list[GrantChange]:
        return changes_of(self.standing.permit, self.permit)


def draft(config: Config, warehouse: Warehouse, team: str | None, approval: Approval, *, rescore: bool) -> Draft:
    """Without `rescore` it starts no attempt, and refuses if the config has changed since the last."""
    standing = Permits(store_of(config.paths)).state()  # first, since a slice may be revoked while it waits
    follow_permit_log(config, warehouse)
    with warehouse.transaction() as db:  # by itself, so that a refusal does not undo an attempt
        readiness = (start_attempt if rescore else last_readiness)(db, config, team)
    with warehouse.transaction() as db:
        permit = granted(db, config, approval, readiness, standing.permit)
        notes = unrunnable_actions(db, current_spec(db, config, team)) + [UNAUDITABLE] * (config.tickets.id is None)
    return Draft(approval=approval, permit=permit, standing=standing, settings=_settings(config), notes=notes)


def sign(config: Config, warehouse: Warehouse, shown: Draft) -> Permit:
    """It holds nothing of the permit's while it waits for the warehouse, so a revocation never waits for it."""
    permits = Permits(store := store_of(config.paths))
    if tables := [name for name, hashed in _settings(config).items() if hashed != shown.settings[name]]:
        raise _moved([f"The config has changed: {', '.join(tables)}."])
    if moved := permits.state().since(shown.standing):
        raise _moved(moved)
    with warehouse.transaction() as db:
        same = _drafted_again(db, config, shown)
    store.take_over(local_store(config.paths).claim_keys())
    if (permit := permits.approve(same, shown.standing)) is None:
        raise _moved(permits.state().since(shown.standing))
    follow_permit_log(config, warehouse)
    return permit


def _drafted_again(db: Connection, config: Config, shown: Draft) -> Permit:
    """Raises unless it says just what was shown."""
    before, readiness = shown.permit, last_readiness(db, config, shown.permit.team)
    if readiness.version != before.version:
        raise _moved([f"The team has changed, and is now version {readiness.version}."])
    if moved := [sentence for grant in before.slices for sentence in _evidence_moved(grant, readiness)]:
        raise _moved(moved)
    try:
        after = granted(db, config, shown.approval, readiness, shown.standing.permit)
    except SecondchairError as refusal:
        raise _moved([str(refusal)]) from None
    if moved := list(_terms_moved(before, after)):
        raise _moved(moved)
    return after


def _evidence_moved(grant: Grant, readiness: Readiness) -> Iterator[str]:
    part = next(iter(readiness.part(grant.decision, grant.segment)), None)
    if part is None or part.verdict is not Verdict.GO:
        yield f"{grant.name} is no longer ready. {part.reasons[0] if part else 'It has no tickets now.'}"
    elif (now := evidence_named(proof(part), grant.pooled)) != (then := evidence_named(grant.evidence, grant.pooled)):
        yield f"The evidence for {grant.name} was: {then} It is now: {now}"


def _terms_moved(before: Permit, after: Permit) -> Iterator[str]:
    if before.robustness != after.robustness:
        yield f"The robustness score was {before.robustness:g}, and is now {after.robustness:g}."
    for key, grant in after.grants.items():
        if (was := before.grants.get(key)) is None:
            yield f"{grant.name} is now ready too."
        elif names := [name for name, value in grant if name not in OF_THE_MOMENT and value != getattr(was, name)]:
            yield f"{grant.name} would now be granted with other {' and '.join(names).replace('_', ' ')}."


def _settings(config: Config) -> dict[str, str]:
    return {name: digest(table) for name, table in config.model_dump(mode="json").items()}


def _moved(what: Sequence[str]) -> SecondchairError:
    lines = ["Nothing was signed, because something changed after the draft was made. Look at it again.", *what]
    return SecondchairError("\n".join(lines))

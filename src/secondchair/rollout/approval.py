"""Sign-off: a named person approves GO slices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import partial
from typing import Required

from secondchair.backtest.current_team import current_team
from secondchair.backtest.score import last_readiness, start_attempt
from secondchair.config import Config
from secondchair.config.policy import SECOND_PERSON
from secondchair.errors import ConfigError, SecondchairError
from secondchair.gate.permit import FIRST_SHARE, LIFETIME, MAX_SHARE, Grant, Identity, Permit, Proof, now
from secondchair.gate.store import PermitEvent, PermitStore
from secondchair.hashing import digest
from secondchair.readiness.bars import bar_of
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Readiness, Slice
from secondchair.rollout.action_allowlist import allowed_actions
from secondchair.rollout.choice import Choice, ChoiceKeywords
from secondchair.rollout.grant_limits import counting_hash, grant_limits
from secondchair.warehouse import health, imports, live_periods
from secondchair.warehouse.connection import Connection, Warehouse


class ApprovalKeywords(ChoiceKeywords, total=False):
    """An Approval, as the keyword arguments of `Project.approve`."""

    by: Required[str]
    share: float
    max_amount: float | None
    optional_actions: Sequence[str]
    version: str | None


@dataclass(frozen=True, kw_only=True)
class Approval(Choice):
    by: str
    share: float = FIRST_SHARE
    max_amount: float | None = None
    optional_actions: Sequence[str] = ()
    version: str | None = None
    """The version that the signer was shown, where some time has passed since."""

    def __post_init__(self) -> None:
        if not self.by.strip():
            raise ConfigError("An approval needs the name of the person who gives it.")
        if not 0 < self.share <= MAX_SHARE:
            raise ConfigError(
                f"The share must be above 0 and at most {MAX_SHARE}: the rest stays with people, as the audit."
            )
        if self.max_amount is not None and not 0 <= self.max_amount < float("inf"):
            raise ConfigError("The amount cap must be a number of 0 or more.")


def draft(
    db: Connection, config: Config, team: str | None, approval: Approval, readiness: Readiness | None = None
) -> Permit:
    """The permit that this approval would add to the one in force. Raises if it must be refused."""
    (spec, version), readiness = current_team(db, config, team), readiness or last_readiness(db, config, team)
    if approval.version not in (None, version.id):
        raise SecondchairError("The team has changed since its evidence was shown. Look at it again.")
    if readiness.stale:
        raise SecondchairError(readiness.stale)
    if (last := imports.latest(db)) and last.mapping != digest(config.mapping):
        remedy = f"Run {config.command('backtest', team=spec.name)}."
        raise SecondchairError(f"The column settings have changed since the last import. {remedy}")
    slices = _approvable(readiness, approval, partial(config.command, team=spec.name))
    allowed = list(allowed_actions(db, spec, version.id, slices, approval.optional_actions))
    limits = grant_limits(
        db, config, readiness, [(s, must + may) for s, (must, may) in zip(slices, allowed, strict=True)]
    )
    standing = PermitStore(config.paths.permit).read()
    moment, latest = now(), imports.latest_id(db)
    grants = tuple(
        Grant(
            segment=part.segment,
            decision=part.decision,
            share=float(approval.share),
            max_amount=_cap(approval, standing, part),
            actions=must,
            optional_actions=may,
            limits=own_limits,
            counting=counting_hash(db, config, version.id),
            second_person=_second_person(readiness, part),
            approved_by=approval.by.strip(),
            approved_at=moment,
            expires_at=moment + LIFETIME,
            approved_import=latest,
            evidence=proof(part),
        )
        for part, (must, may), own_limits in zip(slices, allowed, limits, strict=True)
    )
    return Permit(
        format=2,
        team=spec.name,
        version=version.id,
        identity=Identity(
            recipe_hash=digest(version.manifest), late_files=version.late_files, decisions=tuple(spec.decisions)
        ),
        policy=readiness.policy.model_dump(mode="json"),
        min_confidence=readiness.policy.min_confidence,
        robustness=readiness.robustness.score or 0.0,
        models=tuple(health.reported_models(db, version.id)),
        slices=grants,
    )


def approve(config: Config, warehouse: Warehouse, team: str | None, approval: Approval) -> Permit:
    store = PermitStore(config.paths.permit)
    with warehouse.transaction() as db:  # by itself, so that a refusal does not undo it
        start_attempt(db, config, team)
    with store.locked() as standing:
        with warehouse.transaction() as db:
            permit = draft(db, config, team, approval)
            # Recorded before the permit exists, so that no ticket that the team decides can pass for a person's.
            live_periods.begin(db, permit.version, permit.slices, by_id=config.tickets.id is not None)
        kept: tuple[Grant, ...] = ()
        if standing and _terms(standing) == _terms(permit):
            kept = standing.slices
        elif standing:
            why = f"Replaced by a permit for version {permit.version}."
            store.withdraw(standing, approval.by, [(grant, why) for grant in standing.slices])
        return store.grant(permit.with_slices(kept), PermitEvent.APPROVED, approval.by.strip(), permit.slices)


def _terms(permit: Permit) -> tuple[object, ...]:
    """Grants can share a permit only if these are the same."""
    return permit.version, permit.min_confidence, permit.policy["min_consistency"] == SECOND_PERSON


def _cap(approval: Approval, standing: Permit | None, part: Slice) -> float | None:
    """Raising a share must not lift a cap by oversight."""
    if approval.max_amount is not None:
        return float(approval.max_amount)
    return grant.max_amount if standing and (grant := standing.grants.get(part.key)) else None


def _second_person(readiness: Readiness, part: Slice) -> float | None:
    cusum = bar_of(readiness.policy).cusum(part.answers)
    return cusum.rate if cusum and readiness.policy.fixed_bar is None else None


def proof(part: Slice) -> Proof:
    return Proof(
        answered=part.answered,
        agree=part.agree,
        lower_bound=part.lower_bound or 0.0,
        unknown_rate=part.unknown_rate or 0.0,
        reviewed=part.reviewed,
        newest_ticket=part.newest and part.newest.replace(tzinfo=UTC),
        findings=tuple(part.findings) or None,
    )


def _approvable(readiness: Readiness, approval: Approval, spell: Callable[[str], str]) -> list[Slice]:
    """`spell` gives a command as the user would type it."""
    if not readiness.ready and not (readiness.slices and approval.decisions):
        why = [f"{spell('readiness')} says why."] if readiness.tickets else readiness.notes[:1]
        raise SecondchairError(" ".join(["There is nothing to approve.", readiness.headline, *why]))
    slices = [
        s for s in approval.among(readiness.slices) if approval.decisions or approval.slices or s.verdict is Verdict.GO
    ]
    if refused := [f"{s.name} is {s.verdict}: {s.reasons[0]}" for s in slices if s.verdict is not Verdict.GO]:
        raise SecondchairError("\n".join(["Only a GO slice can be approved.", *refused]))
    if not slices:
        raise SecondchairError(f"None of the named slices is GO. {spell('readiness')} says why.")
    if not readiness.robustness.passed:
        remedy = f"{spell('probe')} lists the failures." if readiness.robustness.results else f"Run {spell('probe')}."
        raise SecondchairError(f"A permit needs a passing robustness score. {readiness.robustness.headline} {remedy}")
    if capped := [s.name for s in slices if approval.share > readiness.highest_share(s)]:
        raise SecondchairError(
            f"This is attempt {readiness.attempt}, so the team may have been tuned to the history. Until the fresh "
            f"tickets, imported after it began, are GO by themselves, the share stays at {FIRST_SHARE}: "
            f"{', '.join(capped)}."
        )
    return slices

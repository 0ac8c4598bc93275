"""The terms on which a named person approves GO slices, and the grants that those come to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import partial
from typing import Required

from secondchair.backtest.current_team import current_team
from secondchair.config import Config
from secondchair.errors import ConfigError, SecondchairError
from secondchair.gate.limits import DailyLimits, Scope
from secondchair.gate.permit import FIRST_SHARE, LIFETIME, MAX_SHARE, Grant, Identity, Permit, Proof, now
from secondchair.hashing import digest
from secondchair.names import SliceKey
from secondchair.readiness.bars import bar_of
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.drift import Cusum
from secondchair.readiness.result import Readiness, Slice
from secondchair.rollout.action_allowlist import allowed_actions
from secondchair.rollout.choice import Choice, ChoiceKeywords
from secondchair.rollout.covered_models import covered_models
from secondchair.rollout.grant_limits import amount_mark, counting_hash, grant_limits
from secondchair.warehouse import imports, screens
from secondchair.warehouse.connection import Connection


class ApprovalKeywords(ChoiceKeywords, total=False):
    """An Approval, as the keyword arguments of `Project.approve`."""

    by: Required[str]
    share: float | None
    max_amount: float | None
    daily_executions: int | None
    daily_amount: float | None
    optional_actions: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class Approval(Choice):
    by: str
    share: float | None = FIRST_SHARE
    """None leaves a live slice at its share, and gives any other the first share."""
    max_amount: float | None = None
    daily_executions: int | None = None
    daily_amount: float | None = None
    optional_actions: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.by.strip():
            raise ConfigError("An approval needs the name of the person who gives it.")
        if self.share is not None and not 0 < self.share <= MAX_SHARE:
            raise ConfigError(
                f"The share must be above 0 and at most {MAX_SHARE} ({MAX_SHARE:.0%}). The rest is the audit."
            )
        limits = {
            "amount cap": self.max_amount,
            "daily amount": self.daily_amount,
            "daily limit": self.daily_executions,
        }
        for name, limit in limits.items():
            if limit is not None and not 0 <= limit < float("inf"):
                raise ConfigError(f"The {name} must be a number of 0 or more.")


def granted(
    db: Connection, config: Config, approval: Approval, readiness: Readiness, standing: Permit | None
) -> Permit:
    """The permit that this approval would add to the one in force. Raises if it must be refused."""
    spec, version = current_team(db, config, readiness.team)
    if readiness.version != version.id:
        raise SecondchairError("The team has changed since its evidence was read. Look at it again.")
    if readiness.stale:
        raise SecondchairError(readiness.stale)
    if (last := imports.latest(db)) and last.mapping != digest(config.mapping):
        remedy = f"Run {config.command('backtest', team=spec.name)}."
        raise SecondchairError(f"The column settings have changed since the last import. {remedy}")
    slices = _approvable(readiness, approval, partial(config.command, team=spec.name))
    shares = {part.key: _share(approval, standing, readiness, part) for part in slices}
    _check_shares(readiness, slices, shares)
    allowed = list(allowed_actions(db, spec, version.id, slices, approval.optional_actions))
    tools = [(part, must + may) for part, (must, may) in zip(slices, allowed, strict=True)]
    limits = grant_limits(db, config, readiness, tools, shares)
    policy = readiness.policy.model_dump(mode="json")
    moment, latest, screen = now(), imports.latest_id(db), screens.present(db, version.id)
    covered, counting = covered_models(db, readiness, slices), counting_hash(db, config, version.id)
    grants = tuple(
        Grant(
            segment=part.segment,
            decision=part.decision,
            share=shares[part.key],
            max_amount=_cap(approval, standing, part),
            actions=must,
            optional_actions=may,
            policy=policy,
            models=models,
            limits=own_limits,
            daily=_daily(approval, standing, part, daily),
            scope=Scope(screen=screen.id, cutoff=cutoff)
            if screen and (cutoff := readiness.cutoff_for(part, shares[part.key]))
            else None,
            pooled=part.scope.pool > 1 or None,
            drift_limit=_cusum(readiness, part).limit,
            counting=counting,
            second_person=None if readiness.policy.fixed_bar else _cusum(readiness, part).rate,
            approved_by=approval.by.strip(),
            approved_at=moment,
            expires_at=moment + LIFETIME,
            approved_import=latest,
            evidence=proof(part),
        )
        for part, (must, may), (own_limits, daily), models in zip(slices, allowed, limits, covered, strict=True)
    )
    return Permit(
        format=2,
        team=spec.name,
        version=version.id,
        identity=Identity(
            recipe_hash=digest(version.manifest),
            late_files=version.late_files,
            decisions=tuple(spec.decisions),
            decimal=amount_mark(db, config.tickets),
        ),
        policy=policy,
        min_confidence=readiness.policy.min_confidence,
        robustness=readiness.robustness.score or 0.0,
        models=tuple(sorted({name for grant in grants for name in grant.models or ()})),
        slices=grants,
        screens={screen.id: screen.screen} if screen and any(grant.scope for grant in grants) else None,
    )


def _share(approval: Approval, standing: Permit | None, readiness: Readiness, part: Slice) -> float:
    if approval.share is not None:
        return float(approval.share)
    grant = standing.grants.get(part.key) if standing and standing.version == readiness.version else None
    return grant.share if grant else FIRST_SHARE


def _daily(approval: Approval, standing: Permit | None, part: Slice, default: DailyLimits) -> DailyLimits:
    """Like the cap, a limit that a signer set stays until another is given."""
    before = grant.daily if standing and (grant := standing.grants.get(part.key)) else None
    chosen = {name: getattr(before, name) for name in before.chosen} if before else {}
    if approval.daily_executions is not None:
        chosen["executions"] = int(approval.daily_executions)
    if approval.daily_amount is not None:
        chosen["amount"] = float(approval.daily_amount)
    return default.model_copy(update=chosen | {"chosen": tuple(chosen)})


def _cap(approval: Approval, standing: Permit | None, part: Slice) -> float | None:
    """Raising a share must not lift a cap by oversight."""
    if approval.max_amount is not None:
        return float(approval.max_amount)
    return grant.max_amount if standing and (grant := standing.grants.get(part.key)) else None


def _cusum(readiness: Readiness, part: Slice) -> Cusum:
    cusum = bar_of(readiness.policy).cusum(part.tested)
    assert cusum  # or the slice would not be GO
    agree, answered = part.bounded
    return cusum.for_live_slice(min(part.consistency or 0, agree / answered))


def proof(part: Slice) -> Proof:
    return Proof(
        answered=part.answered,
        agree=part.agree,
        lower_bound=part.lower_bound or 0.0,
        unknown_rate=part.unknown_rate or 0.0,
        reviewed=part.reviewed,
        newest_ticket=part.newest and part.newest.replace(tzinfo=UTC),
        proposed=part.scope.proposed if part.scope.rung else None,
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
    return slices


def _check_shares(readiness: Readiness, slices: Sequence[Slice], shares: Mapping[SliceKey, float]) -> None:
    if capped := [s.name for s in slices if shares[s.key] > readiness.highest_share(s)]:
        raise SecondchairError(
            f"This is attempt {readiness.attempt}, so the team may have been tuned to the history. Until the fresh "
            f"tickets, imported after it began, are GO by themselves, the share stays at {FIRST_SHARE}: "
            f"{', '.join(capped)}."
        )

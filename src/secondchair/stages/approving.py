"""Sign-off: a named person approves GO slices, or withdraws them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from typing import Protocol, TypeVar

from secondchair.errors import ConfigError, SecondchairError, suggest
from secondchair.readiness.criteria import Verdict
from secondchair.readiness.result import Readiness, Slice
from secondchair.rollout.permit import FIRST_SHARE, LIFETIME, MAX_SHARE, Grant, Identity, Permit, Proof, now
from secondchair.stages.habits import actions_of
from secondchair.stages.notifying import deliver, tell_revoked
from secondchair.stages.permits import actions_named, name_of
from secondchair.stages.scoring import score
from secondchair.stages.workspace import Workspace
from secondchair.text import count, digest, fold, percent
from secondchair.warehouse import exposure, health, imports
from secondchair.warehouse.connection import Connection


class _InSlice(Protocol):
    @property
    def segment(self) -> str: ...
    @property
    def decision(self) -> str: ...


T = TypeVar("T", bound=_InSlice)


@dataclass(frozen=True, kw_only=True)
class Choice:
    """Which slices are meant: those of the named decisions in the named segments. Naming none means all."""

    decisions: Sequence[str] = ()
    segments: Sequence[str] = ()
    slices: Sequence[tuple[str, str]] = ()
    """Or exactly these, each a segment and a decision."""

    def of(self, slices: Sequence[T]) -> list[T]:
        exact = {(fold(segment), fold(decision)) for segment, decision in self.slices}
        chosen = [part for part in slices if not exact or (fold(part.segment), fold(part.decision)) in exact]
        for side, named in (("decision", self.decisions), ("segment", self.segments)):
            known = [getattr(part, side) for part in slices]
            for name in named:
                if fold(name) not in map(fold, known):
                    raise SecondchairError(f'No slice has the {side} "{name}". {suggest(name, known)}')
            chosen = [part for part in chosen if not named or fold(getattr(part, side)) in map(fold, named)]
        return chosen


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
    workspace: Workspace, db: Connection, team: str | None, approval: Approval, readiness: Readiness | None = None
) -> Permit:
    """The permit that this approval would add to the one in force. Raises if it must be refused."""
    (blueprint, version), readiness = workspace.team(db, team), readiness or score(workspace, db, team)
    if approval.version not in (None, version.id):
        raise SecondchairError("The team has changed since its evidence was shown. Look at it again.")
    if (last := imports.latest(db)) and last.mapping != digest(workspace.mapping()):
        raise SecondchairError("The column settings have changed since the last import. Run `secondchair backtest`.")
    slices = _approvable(readiness, approval)
    habits = actions_of(db, blueprint, version.id, slices, approval.optional_actions)
    moment, latest = now(), imports.latest_id(db)
    grants = tuple(
        Grant(
            segment=part.segment,
            decision=part.decision,
            share=float(approval.share),
            max_amount=_cap(approval, workspace.permit_file.read(), part),
            actions=must,
            optional_actions=may,
            approved_by=approval.by.strip(),
            approved_at=moment,
            expires_at=moment + LIFETIME,
            approved_import=latest,
            evidence=proof(part),
        )
        for part, (must, may) in zip(slices, habits, strict=True)
    )
    return Permit(
        format=1,
        team=blueprint.name,
        version=version.id,
        identity=Identity(
            recipe_hash=digest(version.recipe), late_files=version.late_files, decisions=tuple(blueprint.decisions)
        ),
        policy=readiness.policy.model_dump(mode="json"),
        min_confidence=readiness.policy.min_confidence,
        robustness=readiness.robustness.score or 0.0,
        models=tuple(health.reported_models(db, version.id)),
        slices=grants,
    )


def approve(workspace: Workspace, team: str | None, approval: Approval) -> Permit:
    file = workspace.permit_file
    with file.locked() as standing:
        with workspace.transaction() as db:
            permit = draft(workspace, db, team, approval)
            # Recorded before the permit exists, so that no ticket that the team decides can pass for a person's.
            exposure.begin(db, permit.version, permit.slices, by_id=workspace.config.tickets.id is not None)
        kept: tuple[Grant, ...] = ()
        if standing and (standing.version, standing.min_confidence) == (permit.version, permit.min_confidence):
            kept = standing.slices
        elif standing:
            why = f"Replaced by a permit for version {permit.version}."
            file.withdraw(standing, approval.by, [(grant, why) for grant in standing.slices])
        return file.grant(permit.model_copy(update={"slices": kept}), "approved", approval.by.strip(), permit.slices)


def revoke(workspace: Workspace, by: str, reason: str, choice: Choice) -> list[Grant]:
    """It stops production before it touches the warehouse, which may be busy or broken."""
    file = workspace.permit_file
    with file.locked() as standing:
        if standing is None or not standing.slices:
            return []
        withdrawn = [(grant, reason) for grant in choice.of(standing.slices)]
        file.withdraw(standing, by, withdrawn)
    with suppress(SecondchairError):  # unrecorded, the exposure only seems longer than it was
        with workspace.transaction() as db:
            exposure.end(db, [grant for grant, _ in withdrawn])
            tell_revoked(db, standing, by, [(grant, "") for grant, _ in withdrawn])
        deliver(workspace)
    return [grant for grant, _ in withdrawn]


def _cap(approval: Approval, standing: Permit | None, part: Slice) -> float | None:
    """Raising a share must not lift a cap by oversight."""
    if approval.max_amount is not None:
        return float(approval.max_amount)
    key = fold(part.segment), fold(part.decision)
    return next((grant.max_amount for grant in (standing.slices if standing else ()) if grant.key == key), None)


def proof(part: Slice) -> Proof:
    return Proof(
        answered=part.answered,
        agree=part.agree,
        lower_bound=part.lower_bound or 0.0,
        unknown_rate=part.unknown_rate or 0.0,
        reviewed=part.reviewed,
        newest_ticket=part.newest and part.newest.replace(tzinfo=UTC),
    )


def describe(grant: Grant) -> str:
    """What a signer must have seen."""
    seen = grant.evidence
    age = (
        f"the newest is {count(max(0, (now() - seen.newest_ticket).days), 'day')} old"
        if seen.newest_ticket
        else "undated"
    )
    cap = "" if grant.max_amount is None else f", up to an amount of {grant.max_amount:,.2f}"
    does = f"Carries out {tools}. " if (tools := actions_named(grant)) else ""
    return (
        f"{name_of(grant)} at {grant.share * 100:g}% of its tickets{cap}. {does}"
        f"Agrees on at least {percent(seen.lower_bound)} "
        f"of {count(seen.answered, 'ticket')} (UNKNOWN {percent(seen.unknown_rate)}; {age}). "
        f"{seen.reviewed:,} of {count(seen.answered - seen.agree, 'disagreement')} reviewed."
    )


def _approvable(readiness: Readiness, approval: Approval) -> list[Slice]:
    if not readiness.ready and not (readiness.slices and approval.decisions):
        why = ["`secondchair readiness` says why."] if readiness.tickets else readiness.notes[:1]
        raise SecondchairError(" ".join(["There is nothing to approve.", readiness.headline, *why]))
    slices = [
        s for s in approval.of(readiness.slices) if approval.decisions or approval.slices or s.verdict is Verdict.GO
    ]
    if refused := [f"{s.name} is {s.verdict}: {s.reasons[0]}" for s in slices if s.verdict is not Verdict.GO]:
        raise SecondchairError("\n".join(["Only a GO slice can be approved.", *refused]))
    if not slices:
        raise SecondchairError("None of the named slices is GO. `secondchair readiness` says why.")
    if not readiness.robustness.passed:
        raise SecondchairError(f"A permit needs a passing robustness score. {readiness.robustness.headline}")
    if capped := [s.name for s in slices if approval.share > readiness.highest_share(s)]:
        raise SecondchairError(
            f"This is attempt {readiness.attempt}, so the team may have been tuned to the history. Until the tickets "
            f"imported after it first ran are GO by themselves, the share stays at {FIRST_SHARE}: {', '.join(capped)}."
        )
    return slices

"""Asked in production, for each proposal: execute it, or hand the ticket to a person?"""

import math
import os
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from secondchair.records import ALL, BLANK_SEGMENT, UNKNOWN
from secondchair.rollout.permit import Grant, Permit, lot
from secondchair.text import fold

CHECK_SECONDS = 0.5


class Route(NamedTuple):
    execute: bool
    reason: str
    """In plain words."""
    code: str
    """For programs."""

    def __bool__(self) -> bool:
        return self.execute


def to_person(code: str, reason: str) -> Route:
    return Route(False, reason, code)


EXECUTE = Route(True, "The permit covers this ticket.", "execute")
NO_PERMIT = to_person("no_permit", "There is no permit.")
CORRUPT = to_person("corrupt", "The permit cannot be read, or is not as it was written.")
REVOKED = to_person("revoked", "The permit was revoked.")
OTHER_VERSION = to_person("other_version", "The permit is for another version of the team.")
UNDECIDED = to_person("unknown", "The team did not decide.")
UNLISTED = to_person("unlisted", "The permit does not list this slice.")
EXPIRED = to_person("expired", "The permit for this slice has expired.")
UNSURE = to_person("low_confidence", "The confidence is missing, or under the permit's cut-off.")
OVER_CAP = to_person("amount", "The amount is missing, or over the permit's cap.")
OTHER_MODEL = to_person("other_model", "The provider reports another model than the one that was approved.")
OTHER_ACTIONS = to_person("actions", "The team did not call the actions that were approved for this slice.")
AUDIT = to_person("audit", "This ticket is in the share that stays with people, as the audit.")
BAD_INPUT = to_person("bad_input", "The ticket has no usable id, or an argument is of the wrong type.")


@dataclass(frozen=True)
class _Held:
    """Replaced whole, so that threads need no lock."""

    read_at: float = -math.inf
    permit: Permit | None = None
    refusal: Route = NO_PERMIT
    grants: dict[tuple[str, str], tuple[Grant, float]] = field(default_factory=dict)


class Gate:
    """Reads only the permit, and notices a new one within a second. It never raises: in doubt, a person decides."""

    def __init__(self, path: str | os.PathLike[str] = ".secondchair/permit.json") -> None:
        self._path = Path(path).absolute()
        self._held = _Held()

    def route(
        self,
        *,
        ticket_id: str | int,
        segment: str | None = ALL,
        decision: str | None,
        version: str,
        confidence: float | None = None,
        amount: float | Decimal | None = None,
        model: str | None = None,
        actions: Collection[str] | None = None,
    ) -> Route:
        """`ticket_id` must be the id that the ticket will have in the export. `actions` names the tools called."""
        try:
            held = self._current()
            if (permit := held.permit) is None:
                return held.refusal
            if version != permit.version:
                return OTHER_VERSION
            if decision is None or (proposed := fold(decision)) == UNKNOWN.lower():
                return UNDECIDED
            if (
                found := held.grants.get((fold(ALL if segment is None else segment) or BLANK_SEGMENT, proposed))
            ) is None:
                return UNLISTED
            grant, expiry = found
            if time.time() >= expiry:
                return EXPIRED
            if permit.min_confidence and not (_is_number(confidence) and permit.min_confidence <= confidence <= 1):  # type: ignore[operator]
                return UNSURE
            if grant.max_amount is not None and not (_is_number(amount) and abs(float(amount)) <= grant.max_amount):  # type: ignore[arg-type]
                return OVER_CAP
            if model and not set(model.split(", ")) <= set(permit.models):
                return OTHER_MODEL
            if actions is not None and set(actions).difference(grant.optional_actions) != set(grant.actions):
                return OTHER_ACTIONS
            if type(ticket_id) is bool or not isinstance(ticket_id, str | int) or not (name := str(ticket_id).strip()):
                return BAD_INPUT
            return EXECUTE if lot(name) < grant.share else AUDIT
        except Exception:
            return BAD_INPUT

    def _current(self) -> _Held:
        held, moment = self._held, time.monotonic()
        if moment - held.read_at < CHECK_SECONDS:
            return held
        try:
            permit = Permit.read(self._path)
            grants = {grant.key: (grant, grant.expires_at.timestamp()) for grant in permit.slices}
            held = _Held(moment, permit if grants else None, REVOKED, grants)
        except FileNotFoundError:
            held = _Held(moment)
        except Exception:
            held = _Held(moment, refusal=CORRUPT)
        self._held = held
        return held


def _is_number(value: object) -> bool:
    return value is not None and not isinstance(value, bool | str)

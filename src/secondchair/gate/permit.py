"""The permit: a named person's expiring approval of slices, for one version. docs/rollout.md gives its format."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import AwareDatetime, Field

from secondchair.gate.limits import DailyLimits, Limits, Scope
from secondchair.names import SliceKey, slice_key, slice_name
from secondchair.records.plain_data import PlainData
from secondchair.screen.model import Screen

LIFETIME = timedelta(days=7)
FIRST_SHARE = 0.05
MAX_SHARE = 0.95
"""The rest always stays with people, as the audit."""


class Proof(PlainData):
    """What the signer saw."""

    answered: int
    agree: int
    lower_bound: float
    unknown_rate: float
    reviewed: int
    newest_ticket: AwareDatetime | None = None
    proposed: int | None = None
    """How many of the slice's tickets were answered, in its scope or not."""
    findings: tuple[str, ...] | None = None
    """What was removed or altered after scoring, which parts differed, and how a second person compares."""


class Grant(PlainData):
    """Permission to automate one slice."""

    segment: str
    decision: str
    share: float = Field(gt=0, le=MAX_SHARE)
    max_amount: float | None = Field(default=None, ge=0)
    actions: tuple[str, ...] = ()
    """The action tools that the team must have called. It may have called the optional ones too, and no other."""
    optional_actions: tuple[str, ...] = ()
    # A grant of format 1 has none of these, up to `second_person`.
    policy: dict[str, Any] | None = None
    models: tuple[str, ...] | None = None
    """As the provider reported them in the evidence."""
    limits: Limits | None = None
    daily: DailyLimits | None = None
    drift_limit: float | None = None
    counting: str | None = None
    """A hash of the settings that said what counts and what agrees. The audit renews only under the same."""
    scope: Scope | None = None
    """None for the whole slice."""
    pooled: bool | None = None
    """True if it was proved together with its segment's other decisions."""
    second_person: float | None = Field(default=None, gt=0, lt=1)
    """Where a second person is the bar: their agreement, which the audit watches for drift against."""
    approved_by: str = Field(min_length=1)
    approved_at: AwareDatetime
    expires_at: AwareDatetime
    approved_import: int
    """The latest import at its approval: the audit judges the tickets that came after."""
    audited: int = 0
    """How many of those had been audited when it was last renewed."""
    evidence: Proof

    @property
    def key(self) -> SliceKey:
        return slice_key(self.segment, self.decision)

    @property
    def name(self) -> str:
        return slice_name(self.segment, self.decision)

    @property
    def has_lapsed(self) -> bool:
        return self.expires_at <= now()

    @property
    def spend_key(self) -> str:
        """What stores count its daily use under."""
        return " / ".join(self.key)


class Identity(PlainData):
    """What lets a machine with no warehouse tell that it has the approved version."""

    recipe_hash: str
    late_files: dict[str, str]
    decisions: tuple[str, ...]
    decimal: str | None = None
    """The decimal mark that the import read amounts with."""


class Permit(PlainData):
    format: Literal[1, 2]
    team: str
    version: str
    identity: Identity
    policy: dict[str, Any]
    min_confidence: float = Field(ge=0, le=1)
    robustness: float
    models: tuple[str, ...]
    """This, `policy` and `min_confidence` are of the latest approval. They bind only a grant of format 1."""
    slices: tuple[Grant, ...]
    """None are left in a revoked permit."""
    screens: dict[str, Screen] | None = None
    """Those that its grants' scopes name."""

    @cached_property
    def grants(self) -> dict[SliceKey, Grant]:
        return {grant.key: grant for grant in self.slices}

    def policy_of(self, grant: Grant) -> dict[str, Any]:
        return grant.policy or self.policy | {"min_confidence": self.min_confidence}

    def models_of(self, grant: Grant) -> tuple[str, ...]:
        return self.models if grant.models is None else grant.models

    def with_own_terms(self, grant: Grant) -> Grant:
        """So that it no longer depends on this permit's."""
        return grant.model_copy(update={"policy": self.policy_of(grant), "models": self.models_of(grant)})

    def with_slices(self, slices: Iterable[Grant], screens: Mapping[str, Screen] | None = None) -> Self:
        """Unlike `model_copy`, it does not carry the cached `grants` over. `screens` adds to its own."""
        fields = {name: getattr(self, name) for name in type(self).model_fields} | {"slices": tuple(slices)}
        named = {grant.scope.screen for grant in fields["slices"] if grant.scope}
        kept = {name: screen for name, screen in {**(self.screens or {}), **(screens or {})}.items() if name in named}
        return self.model_validate(fields | {"screens": kept or None})

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError unless it is just as it was written."""
        stored = json.loads(text)
        if not isinstance(stored, dict) or stored.pop("checksum", None) != _checksum(stored):
            raise ValueError("its checksum does not match")
        return cls.model_validate_json(json.dumps(stored))

    def text(self) -> str:
        body = self.model_dump(mode="json", exclude_none=True)
        return json.dumps(body | {"checksum": _checksum(body)}, indent=1)


def lot(ticket_id: str) -> float:
    """Where a ticket falls between 0 and 1. It is within a share if it falls below it."""
    return int.from_bytes(hashlib.md5(f"lot:{ticket_id}".encode(), usedforsecurity=False).digest()[:4]) / 2**32


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _checksum(body: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(body, sort_keys=True, separators=(",", ":")).encode()).hexdigest()

"""[policy]: the bar that a slice must clear."""

from pydantic import Field

from secondchair.config.section import Name, Section


class CriticalPair(Section):
    """A disagreement that always counts as an overturn."""

    team: Name
    person: Name


class Policy(Section):
    min_consistency: float = Field(default=0.95, gt=0.5, lt=1)
    max_unknown: float = Field(default=0.20, ge=0, le=1)
    max_errors: float = Field(default=0.02, ge=0, le=1)
    min_catch: float = Field(default=0.80, ge=0, le=1)
    min_days: int = Field(default=30, ge=0)
    max_overturns: int = Field(default=2, ge=0)
    min_confidence: float = Field(default=0.0, ge=0, le=1)
    min_robustness: float = Field(default=92, ge=0, le=100)
    critical: tuple[CriticalPair, ...] = ()

"""What the user asked of a backtest."""

import math
from dataclasses import dataclass
from typing import TypedDict

from secondchair.agents.models.budget import Budget
from secondchair.errors import ConfigError


class BacktestKeywords(TypedDict, total=False):
    """BacktestOptions, as the keyword arguments of `Project.backtest`."""

    limit: int | None
    until_decided: bool
    budget: float | None
    budget_tokens: int | None
    repeats: int
    retry_errors: bool
    cache: bool
    workers: int | None
    dask: str | None


@dataclass(frozen=True, kw_only=True)
class BacktestOptions:
    limit: int | None = None
    until_decided: bool = False
    budget: float | None = None
    """In US dollars."""
    budget_tokens: int | None = None
    repeats: int = 1
    retry_errors: bool = False
    cache: bool = True
    workers: int | None = None
    dask: str | None = None
    practice: bool = False
    misses: bool = False

    @property
    def spending_cap(self) -> Budget | None:
        cap = self.budget or self.budget_tokens
        return Budget(cap, in_tokens=not self.budget) if cap else None

    def __post_init__(self) -> None:
        for name in ("limit", "repeats", "workers", "budget", "budget_tokens"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < math.inf:
                raise ConfigError(f"{name} must be above 0.")
        if self.budget and self.budget_tokens:
            raise ConfigError("Give a budget in dollars or in tokens, not both.")
        if self.practice and (self.until_decided or self.repeats > 1):
            raise ConfigError("--practice gives no verdict, so it takes neither --until-decided nor --repeats.")
        if self.until_decided and (self.repeats > 1 or self.retry_errors):
            raise ConfigError("--until-decided skips tickets, so run --repeats or --retry-errors by itself.")

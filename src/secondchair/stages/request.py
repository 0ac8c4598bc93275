"""What the user asked of a backtest."""

import math
from dataclasses import dataclass

from secondchair.errors import ConfigError


@dataclass(frozen=True, kw_only=True)
class Request:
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

    def __post_init__(self) -> None:
        for name in ("limit", "repeats", "workers", "budget", "budget_tokens"):
            if getattr(self, name) is not None and not 0 < getattr(self, name) < math.inf:
                raise ConfigError(f"{name} must be above 0.")
        if self.budget and self.budget_tokens:
            raise ConfigError("Give a budget in dollars or in tokens, not both.")
        if self.until_decided and (self.repeats > 1 or self.retry_errors):
            raise ConfigError("--until-decided skips tickets, so run --repeats or --retry-errors by itself.")

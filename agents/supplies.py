"""What all of a worker's model calls share."""

from dataclasses import dataclass, field

from secondchair.agents.pacing import Pacer
from secondchair.agents.purse import Purse
from secondchair.agents.worker import Assignment
from secondchair.config.models import Price
from secondchair.prices import price_of


@dataclass
class Supplies:
    assignment: Assignment
    purse: Purse | None = None
    _pacers: dict[str, Pacer] = field(default_factory=dict)
    _prices: dict[str, Price | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.purse = Purse(self.assignment.budget) if self.assignment.budget else None

    def pacer(self, endpoint: str) -> Pacer:
        if endpoint not in self._pacers:
            self._pacers[endpoint] = Pacer(self.assignment.requests_per_second)
        return self._pacers[endpoint]

    def price(self, model: str) -> Price | None:
        if model not in self._prices:
            self._prices[model] = price_of(model, self.assignment.blueprint.models.values()) if model else None
        return self._prices[model]

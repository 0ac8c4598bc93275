"""What all of a worker's model calls share."""

import asyncio
from functools import cached_property
from typing import TYPE_CHECKING

from secondchair.agents.pacing import Pacer, Tally
from secondchair.agents.purse import Purse
from secondchair.agents.worker import Assignment
from secondchair.config.models import Price
from secondchair.prices import price_of

if TYPE_CHECKING:
    from secondchair.agents.posting import Poster


class Supplies:
    """Make it on the worker's loop. A team's own code may use it from others, through `asyncio.run` in a thread."""

    def __init__(self, assignment: Assignment) -> None:
        self._assignment, self._home = assignment, asyncio.get_running_loop()
        self._pacers: dict[str, Pacer] = {}
        self._prices: dict[str, Price | None] = {}
        self.purse = Purse(assignment.budget) if assignment.budget else None

    @property
    def is_at_home(self) -> bool:
        return asyncio.get_running_loop() is self._home

    @cached_property
    def post(self) -> Poster:
        """Only at home."""
        from secondchair.agents.posting import Poster

        return Poster()

    def pacer(self, endpoint: str) -> Pacer:
        return self._pacers.get(endpoint) or self._pacers.setdefault(
            endpoint, Pacer(self._assignment.requests_per_second)
        )

    def tallies(self) -> dict[str, Tally]:
        return {endpoint: pacer.report() for endpoint, pacer in list(self._pacers.items())}

    def price(self, model: str) -> Price | None:
        if model not in self._prices:
            self._prices[model] = price_of(model, self._assignment.blueprint.models.values()) if model else None
        return self._prices[model]

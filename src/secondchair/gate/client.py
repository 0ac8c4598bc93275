"""Asked in production, for each proposal: execute it, or hand the ticket to a person?"""

import math
import os
import time
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path

from secondchair.gate.evaluate import RouteRequest, evaluate
from secondchair.gate.permit import Permit
from secondchair.gate.route import BAD_INPUT, CORRUPT, NO_PERMIT, Route
from secondchair.names import ALL

CHECK_SECONDS = 0.5


class Gate:
    """Reads only the permit, and notices a new one within a second. It never raises: in doubt, a person decides."""

    def __init__(self, path: str | os.PathLike[str] = ".secondchair/permit.json") -> None:
        self._path = Path(path).absolute()
        self._last_read: tuple[float, Permit | Route] = (-math.inf, NO_PERMIT)
        """When, and what was found. It is replaced whole, so that threads need no lock."""

    def route(
        self,
        *,
        ticket_id: str | int,
        segment: str | None = ALL,
        decision: str | None,
        version: str,
        confidence: float | None = None,
        amount: float | Decimal | None = None,
        model: str | Collection[str] | None = None,
        actions: Collection[str] | None = None,
    ) -> Route:
        """`ticket_id` must be the id that the ticket will have in the export. `actions` names the tools called."""
        try:
            if isinstance(permit := self._permit(), Route):
                return permit
            models = [model] if model and isinstance(model, str) else model or ()
            segment = ALL if segment is None else segment
            request = RouteRequest(
                ticket_id, segment, decision, version, confidence, amount, models, actions, time.time()
            )
            return evaluate(permit, request)
        except Exception:
            return BAD_INPUT

    def _permit(self) -> Permit | Route:
        """Or the route that every ticket takes for want of one."""
        (read_at, found), moment = self._last_read, time.monotonic()
        if moment - read_at >= CHECK_SECONDS:
            try:
                found = Permit.read(self._path)
            except FileNotFoundError:
                found = NO_PERMIT
            except Exception:
                found = CORRUPT
            self._last_read = moment, found
        return found

"""Asked in production, for each proposal: execute it, or hand the ticket to a person?"""

import math
import os
import time
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from secondchair.gate.evaluate import RouteRequest, evaluate
from secondchair.gate.permit import Permit
from secondchair.gate.route import BAD_INPUT, CORRUPT, NO_PERMIT, Route
from secondchair.names import ALL
from secondchair.records.replay import ActionCall
from secondchair.records.whole_decision import WholeDecision
from secondchair.values import read_number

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
        actions: Collection[str] | Collection[ActionCall] | None = None,
        ticket: Mapping[str, object] | None = None,
        lookups: Mapping[str, object] | None = None,
        answer: Mapping[str, Any] | None = None,
    ) -> Route:
        """`ticket_id` must be the id that the ticket will have in the export, and `ticket` holds its columns.

        `actions` holds each call's tool and arguments. Given only the tools' names, it cannot check the arguments.
        `lookups` holds what each lookup found, and `answer` the further keys of the team's answer.
        """
        try:
            if isinstance(permit := self._permit(), Route):
                return permit
            models = [model] if model and isinstance(model, str) else model or ()
            segment = ALL if segment is None else segment
            names = None if actions is None else [a if isinstance(a, str) else a["tool"] for a in actions]
            calls, whole = [a for a in actions if not isinstance(a, str)] if actions else None, None
            if calls or ticket or answer:
                own = read_number(amount)
                whole = WholeDecision(
                    actions=calls or (), answer=answer or {}, lookups=lookups or {}, row=ticket or {}, amount=own
                )
            request = RouteRequest(
                ticket_id, segment, decision, version, confidence, amount, models, names, time.time(), whole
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

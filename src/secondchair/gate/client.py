"""Asked in production, for each proposal: execute it, or hand the ticket to a person?"""

import os
import time
from collections.abc import Collection, Mapping
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from secondchair.gate.evaluate import RouteRequest, usable_id
from secondchair.gate.file_store import FileStore
from secondchair.gate.route import BAD_INPUT, DAILY_LIMIT, Route
from secondchair.gate.router import Permission, Router, unreachable
from secondchair.gate.store import Spend, StoreError
from secondchair.gate.stores import postgres_store
from secondchair.names import ALL
from secondchair.records.replay import ActionCall
from secondchair.records.whole_decision import WholeDecision
from secondchair.values import read_number


class Gate:
    """Notices a new permit within a second. `route` never raises: in doubt, a person decides.

    It logs each route for the audit, and counts executions against the day's limits. It does not stop a ticket from
    being executed twice: `Live` and the HTTP service do.
    """

    def __init__(
        self, path: str | os.PathLike[str] = ".secondchair/permit.json", *, store_url_env: str | None = None
    ) -> None:
        self._router = Router(postgres_store(store_url_env) if store_url_env else FileStore(Path(path).absolute()))
        self._counted: tuple[date | None, set[object]] = (None, set())
        """Today's executions, so that asking twice about one uses the limits once."""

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
            if isinstance(permit := self._router.permit(), Route):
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
            return self._recorded(self._router.ask(request))
        except Exception:
            return BAD_INPUT

    def _recorded(self, permission: Permission) -> Route:
        route, spend, ticket_id = permission.route, permission.spend, usable_id(permission.request.ticket_id)
        try:
            if spend and not self._is_within(ticket_id, spend):
                route = DAILY_LIMIT
            if ticket_id:
                self._router.store.log(permission.entry(route))
        except StoreError as error:
            # A grant from before daily limits was signed for a Gate that only reads. The audit will not renew it.
            return unreachable(error) if spend else route
        return route

    def _is_within(self, ticket_id: str, spend: Spend) -> bool:
        if self._counted[0] != spend.day:
            self._counted = (spend.day, set())
        counted, execution = self._counted[1], (ticket_id, spend.slice, spend.amount)
        if is_within := execution in counted or self._router.store.spend(spend):
            counted.add(execution)
        return is_within

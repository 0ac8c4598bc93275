"""Puts the rule and the store together: it reads the permit, claims tickets, counts the day's use and logs."""

import math
import secrets
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from secondchair.gate.action_checks import at_stake, largest_sum
from secondchair.gate.claims import Claim, State
from secondchair.gate.evaluate import RouteRequest, evaluate, usable_id
from secondchair.gate.jsonl import LogEntry
from secondchair.gate.permit import Grant, Permit, now
from secondchair.gate.route import CORRUPT, DAILY_LIMIT, NO_PERMIT, Route, to_person
from secondchair.gate.route_log import ending_entry, route_entry
from secondchair.gate.store import Spend, Store, StoreError
from secondchair.names import slice_key
from secondchair.records import WholeDecision
from secondchair.values import read_number

CHECK_SECONDS = 0.5


class Permission(NamedTuple):
    """What the permit says of a request, before anything is stored."""

    request: RouteRequest
    route: Route
    grant: Grant | None

    @property
    def spend(self) -> Spend | None:
        if not (self.route.execute and self.grant and self.grant.daily):
            return None
        whole = self.request.whole or WholeDecision(amount=read_number(self.request.amount))
        day = datetime.fromtimestamp(self.request.at, UTC).date()
        return Spend(self.grant.spend_key, day, at_stake(self.grant.limits, whole), self.grant.daily)

    def entry(self, route: Route) -> LogEntry:
        """With the slice spelt as the permit has it."""
        request, named = self.request, self.grant or self.request
        entry = route_entry(usable_id(request.ticket_id), request.version, named.segment, named.decision, route)
        if route.execute and self.grant and request.whole:
            entry["paid"] = largest_sum(self.grant.limits, request.whole)
        return entry


class _Read(NamedTuple):
    at: float
    stamp: object
    permit: Permit | Route
    """Or the route that every ticket takes for want of one."""


class Router:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._last = _Read(-math.inf, None, NO_PERMIT)
        """Replaced whole, so that threads need no lock."""

    def permit(self, *, max_age: float = CHECK_SECONDS) -> Permit | Route:
        if (moment := time.monotonic()) - (last := self._last).at < max_age:
            return last.permit
        try:
            if (stamp := self.store.permit_stamp()) is None or stamp != last.stamp:
                found = NO_PERMIT if (text := self.store.permit()) is None else Permit.parse(text)
            else:
                found = last.permit
        except StoreError as error:
            stamp, found = None, unreachable(error)
        except Exception:
            stamp, found = None, CORRUPT
        self._last = _Read(moment, stamp, found)
        return found

    @property
    def decimal_mark(self) -> str | None:
        return None if isinstance(permit := self.permit(), Route) else permit.identity.decimal

    def ask(self, request: RouteRequest, *, max_age: float = CHECK_SECONDS) -> Permission:
        if isinstance(permit := self.permit(max_age=max_age), Route):
            return Permission(request, permit, None)
        route = evaluate(permit, request)
        return Permission(request, route, permit.grants.get(slice_key(request.segment, request.decision or "")))

    def claim(self, permission: Permission, more: LogEntry, pending: State) -> tuple[Route, Claim | None]:
        """Routes a ticket once. `pending` is the state of a route with actions to come. `more` is logged with it."""
        request, route = permission.request, permission.route
        actions = tuple(request.actions or ()) if route.execute else ()
        claim = Claim(
            ticket_id=usable_id(request.ticket_id),
            state=pending if actions else State.DONE if route.execute else State.TO_PERSON,
            at=now(),
            token=secrets.token_hex(8),
            decision=request.decision if route.execute else None,
            actions=actions,
            detail="" if route.execute else f"Its code was {route.code}.",
        )
        try:
            found = self.store.claim(claim, permission.entry(route) | more | {"state": claim.state}, permission.spend)
            if isinstance(found, Claim):
                return found.repeat, found
            if not found:
                route = DAILY_LIMIT if route.execute else route
                self.store.update(claim := claim.then(State.TO_PERSON, detail=f"Its code was {route.code}."))
                self.store.log(permission.entry(route) | more | {"state": claim.state})
        except StoreError as error:
            with suppress(StoreError):  # it may have been claimed, and must then not pass for executed
                if (stored := self.store.find(claim.ticket_id)) and stored.token == claim.token:
                    self.store.update(claim.then(State.STOPPED, detail="Its code was not_logged."))
            return unreachable(error), None
        return route, claim

    def end(self, claim: Claim, why: str = "") -> None:
        """Stores how a route's actions ended. `why` may quote the ticket, so it goes only to the route log."""
        self.store.update(claim)
        self.store.log(ending_entry(claim, why))


def unreachable(error: StoreError) -> Route:
    return to_person("not_logged", str(error))

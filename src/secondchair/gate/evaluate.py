"""The rule: may this proposal be executed under this permit? Pure."""

import math
import time
from collections.abc import Collection
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple, Self

from secondchair.gate import route
from secondchair.gate.action_checks import refusal
from secondchair.gate.permit import LIFETIME, Permit, lot
from secondchair.gate.route import Route
from secondchair.names import slice_key
from secondchair.nested import cells_of
from secondchair.records import UNKNOWN, is_confident
from secondchair.records.ticket import Ticket
from secondchair.records.whole_decision import WholeDecision
from secondchair.screen.model import Proposed

CLOCK_SLACK = timedelta(minutes=5)


class RouteRequest(NamedTuple):
    ticket_id: str | int
    segment: str
    decision: str | None
    version: str
    confidence: float | None
    amount: float | Decimal | None
    models: Collection[str]
    actions: Collection[str] | None
    """The tools that the team called. None if the caller does not say."""
    at: float
    """The present, in Unix time."""
    whole: WholeDecision | None = None
    """None if the caller gives neither the ticket, nor the calls, nor the answer."""

    @classmethod
    def of(
        cls,
        ticket: Ticket,
        version: str,
        decision: str | None,
        confidence: float | None,
        models: Collection[str],
        whole: WholeDecision,
    ) -> Self:
        tools = [call["tool"] for call in whole.actions]
        return cls(
            ticket.id, ticket.segment, decision, version, confidence, whole.amount, models, tools, time.time(), whole
        )


def evaluate(permit: Permit, request: RouteRequest) -> Route:
    if not permit.slices:
        return route.REVOKED
    if request.version != permit.version:
        return route.OTHER_VERSION
    if request.decision is None or (key := slice_key(request.segment, request.decision))[1] == UNKNOWN.lower():
        return route.UNDECIDED
    if (grant := permit.grants.get(key)) is None:
        return route.UNLISTED
    if request.at >= grant.expires_at.timestamp():
        return route.EXPIRED
    if request.at < (grant.expires_at - LIFETIME - CLOCK_SLACK).timestamp():
        return route.EARLY_CLOCK
    if not is_confident(_probability(request.confidence), permit.policy_of(grant)["min_confidence"]):
        return route.UNSURE
    if grant.max_amount is not None and not abs(_number(request.amount)) <= grant.max_amount:
        return route.OVER_CAP
    if request.models and not set(request.models) <= set(permit.models_of(grant)):
        return route.OTHER_MODEL
    if request.actions is not None and set(request.actions).difference(grant.optional_actions) != set(grant.actions):
        return route.OTHER_ACTIONS
    if grant.limits and grant.limits.needs_ticket and not (request.whole and request.whole.row):
        return route.NEEDS_TICKET
    has_values = request.whole or (grant.limits and grant.limits.answer)
    refused = refusal(grant.limits, request.whole or WholeDecision(), grant.max_amount) if has_values else None
    if refused is not None:
        return refused
    if grant.scope:
        if (score := _score(permit, grant.scope.screen, grant.decision, request)) is None:
            return route.UNSCORED
        if score < grant.scope.cutoff:
            return route.OUT_OF_SCOPE
    if not (ticket_id := usable_id(request.ticket_id)):
        return route.BAD_INPUT
    return route.EXECUTE if lot(ticket_id) < grant.share else route.AUDIT


def _score(permit: Permit, screen_id: str, decision: str, request: RouteRequest) -> float | None:
    if request.whole is None or (screen := (permit.screens or {}).get(screen_id)) is None:
        return None
    proposed = Proposed(decision, request.segment, _probability(request.confidence), request.whole.amount)
    return screen.score_row(cells_of(request.whole.row), proposed)


def _number(given: float | Decimal | None) -> float:
    """NaN, which passes no comparison, for anything else that a caller may hand in."""
    return math.nan if given is None or isinstance(given, bool | str) else float(given)


def _probability(given: float | None) -> float | None:
    return value if 0 <= (value := _number(given)) <= 1 else None


def usable_id(given: object) -> str:
    return str(given).strip() if isinstance(given, str | int) and not isinstance(given, bool) else ""

"""In production: runs the very team that was backtested on a live ticket, and obeys the permit."""

import asyncio
import json
import os
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

from secondchair.agents import actor
from secondchair.config import CONFIG_NAME
from secondchair.intake.arrival import read_arrival
from secondchair.masking import PLACEHOLDERS
from secondchair.records import Replay, Status, Ticket
from secondchair.redaction import MASK
from secondchair.rollout.gate import Gate, Route, to_person
from secondchair.rollout.journal import RouteLog
from secondchair.stages.checking import check_live
from secondchair.stages.listener import Listener
from secondchair.stages.running import Runner
from secondchair.stages.standing_by import StandBy
from secondchair.stages.workers import LocalWorker, Workforce
from secondchair.stages.workspace import Workspace

ALREADY_ROUTED = to_person("already_routed", "This ticket was routed before. Nothing is done twice.")


@dataclass(frozen=True, kw_only=True)
class Decision:
    route: Route
    """Act on the decision only if `route.execute`. Otherwise hand the ticket to a person, and do not show it."""
    decision: str | None = None
    reason: str | None = None
    """Why there is no decision."""
    confidence: float | None = None
    rationale: str = ""
    actions: tuple[dict[str, Any], ...] = ()
    """The team's calls to action tools. They have been carried out if, and only if, `route.execute`."""


class Live:
    """With no permit it is live shadow mode: each proposal is logged, and nothing is done. Thread-safe."""

    def __init__(self, workspace: Workspace, team: str | None) -> None:
        self._settings, self._closing = workspace.config.tickets, ExitStack()
        self._gate, self._log = Gate(workspace.permit_file.path), RouteLog(workspace.route_log)
        workspace = self._closing.enter_context(workspace.anywhere())
        checked = check_live(workspace, team)
        self.version, self._blueprint = checked.version.id, checked.assignment.blueprint
        self._min_confidence = workspace.config.policy.min_confidence
        self._team = StandBy(Runner(workspace, checked, Listener(), Workforce(size=1)))
        self._closing.callback(self._team.close)
        self._actor: LocalWorker | None = None
        self._acting = threading.Lock()

    @classmethod
    def load(cls, path: str | os.PathLike[str] = CONFIG_NAME, team: str | None = None) -> Self:
        """Builds the team, which takes a few seconds: do it once, when your service starts."""
        return cls(Workspace.load(Path(path)), team)

    def decide(self, row: Mapping[str, object]) -> Decision:
        """`row` has the columns of your export that are known on arrival. Whatever goes wrong, a person decides."""
        try:
            ticket, amount = read_arrival(row, self._settings)
        except Exception as error:
            return Decision(route=to_person("bad_input", str(error)))
        replay = self._team.submit(ticket).result()
        proposal = replay.proposal
        actions = tuple(call for call in json.loads(replay.tools) if call["status"] == Status.NOT_RUN)
        try:
            route = self._route(ticket, amount, replay, actions)
        except OSError as error:
            route = to_person("not_logged", f"The route log cannot be written: {error}.")
        if route.execute and actions:
            route = self._carry_out(ticket, actions, route)
        unsure = proposal.decision is not None and (proposal.confidence or 0) < self._min_confidence
        return Decision(
            route=route,
            decision=None if unsure else proposal.decision,
            reason="low_confidence" if unsure else proposal.reason,
            confidence=proposal.confidence,
            rationale=proposal.rationale,
            actions=tuple({"tool": call["tool"], "arguments": call["arguments"]} for call in actions),
        )

    async def decide_async(self, row: Mapping[str, object]) -> Decision:
        return await asyncio.to_thread(self.decide, row)

    def close(self) -> None:
        self._closing.close()
        with self._acting:
            self._dismiss_actor()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _dismiss_actor(self) -> None:
        if self._actor:
            self._actor.kill()
        self._actor = None

    def _route(self, ticket: Ticket, amount: Decimal | None, replay: Replay, actions: tuple[Any, ...]) -> Route:
        proposal = replay.proposal
        sure = (proposal.confidence or 0) >= self._min_confidence
        route = self._gate.route(
            ticket_id=ticket.id,
            segment=ticket.segment,
            decision=proposal.decision if sure else None,
            version=self.version,
            confidence=proposal.confidence,
            amount=_at_stake(amount, actions),
            model=replay.model,
        )
        arguments = json.dumps([call["arguments"] for call in actions])
        if route.execute and any(mark in arguments for mark in (MASK, *PLACEHOLDERS)):
            route = to_person("bad_input", "An action's arguments hold a masked value, so it cannot be carried out.")
        if not self._log.claim(ticket.id):
            return ALREADY_ROUTED
        entry = {"format": 1, "event": "routed", "ticket_id": ticket.id, "version": self.version}
        entry |= {"segment": ticket.segment, "execute": route.execute, "code": route.code}
        self._log.write(
            entry | {"replay": asdict(replace(replay, calls=_without_prompts(replay.calls), answers="{}"))},
            durable=route.execute,
        )
        return route

    def _carry_out(self, ticket: Ticket, actions: tuple[Any, ...], route: Route) -> Route:
        """In a process of its own with no wall, one ticket at a time. Nothing is retried: it might be done twice."""
        with self._acting:
            self._actor = self._actor or LocalWorker()
            try:
                job = self._actor.submit(actor.carry_out, (self._blueprint, actions))
                failure = job.result(self._blueprint.replay.timeout_seconds).halt
            except Exception as error:
                failure = f"An action may or may not have been done ({type(error).__name__})."
                self._dismiss_actor()
        if failure is None:
            return route
        with suppress(OSError):
            self._log.write(
                {"format": 1, "event": "action_failed", "ticket_id": ticket.id, "why": failure}, durable=True
            )
        return to_person("action_failed", f"{failure} A person must check what was done.")


def _at_stake(amount: Decimal | None, actions: tuple[Any, ...]) -> float | None:
    """The cap holds for what the team would pay, too, which need not be what the ticket asked."""
    paid = [value for call in actions for name, value in call["arguments"].items() if "amount" in name.lower()]
    try:
        return None if amount is None else max(abs(float(value)) for value in (amount, *paid))
    except (TypeError, ValueError):
        return None


def _without_prompts(calls: str) -> str:
    return json.dumps([call | {"sent": []} for call in json.loads(calls)])

"""In production: runs the very team that was backtested on a live ticket, and obeys the permit."""

import asyncio
import json
import os
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

from secondchair.agents import actor
from secondchair.config import CONFIG_NAME
from secondchair.intake.arrival import read_arrival
from secondchair.records import Reason, Replay, Ticket
from secondchair.rollout.actions import Actions, at_stake, objection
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
        self._reading, self._acting = threading.Lock(), threading.Lock()
        self._callers = ThreadPoolExecutor(workspace.config.replay.concurrency)
        """For `decide_async`: asyncio's own few threads would hold the tickets in flight far under the concurrency."""

    @classmethod
    def load(cls, path: str | os.PathLike[str] = CONFIG_NAME, team: str | None = None) -> Self:
        """Builds the team, which takes a few seconds: do it once, when your service starts."""
        return cls(Workspace.load(Path(path)), team)

    def decide(self, row: Mapping[str, object]) -> Decision:
        """`row` has the columns of your export that are known on arrival. Whatever goes wrong, a person decides."""
        try:
            with self._reading:  # threads that read at once slow each other down severalfold
                ticket, amount = read_arrival(row, self._settings)
        except Exception as error:
            return Decision(route=to_person("bad_input", str(error)))
        replay = self._team.submit(ticket).result()
        proposal, actions = replay.proposal, replay.actions
        if proposal.decision is not None and (proposal.confidence or 0) < self._min_confidence:
            proposal = replace(proposal, decision=None, reason=Reason.LOW_CONFIDENCE)
        try:
            route = self._route(ticket, amount, replay, proposal.decision)
        except OSError as error:
            route = to_person("not_logged", f"The route log cannot be written: {error}.")
        if route.execute and actions:
            route = self._carry_out(ticket, actions, route)
        return Decision(
            route=route,
            decision=proposal.decision,
            reason=proposal.reason,
            confidence=proposal.confidence,
            rationale=proposal.rationale,
            actions=actions,
        )

    async def decide_async(self, row: Mapping[str, object]) -> Decision:
        return await asyncio.get_running_loop().run_in_executor(self._callers, self.decide, row)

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

    def _route(self, ticket: Ticket, amount: Decimal | None, replay: Replay, decision: str | None) -> Route:
        route = self._gate.route(
            ticket_id=ticket.id,
            segment=ticket.segment,
            decision=decision,
            version=self.version,
            confidence=replay.proposal.confidence,
            amount=at_stake(amount, replay.actions),
            model=replay.model,
            actions=[call["tool"] for call in replay.actions],
        )
        if route.execute and (why := objection(replay.actions)):
            route = to_person("bad_input", why)
        if not self._log.claim(ticket.id):
            return ALREADY_ROUTED
        entry = {"format": 1, "event": "routed", "ticket_id": ticket.id, "version": self.version}
        entry |= {"segment": ticket.segment, "execute": route.execute, "code": route.code}
        self._log.write(
            entry | {"replay": asdict(replace(replay, calls=_without_prompts(replay.calls), answers="{}"))},
            durable=route.execute,
        )
        return route

    def _carry_out(self, ticket: Ticket, actions: Actions, route: Route) -> Route:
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


def _without_prompts(calls: str) -> str:
    return json.dumps([call | {"sent": []} for call in json.loads(calls)])

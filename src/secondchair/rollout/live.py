"""In production: runs the very team that was backtested on a live ticket, and obeys the permit."""

import asyncio
import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from typing import Self

from secondchair.agents.adapters.registry import adapter_for
from secondchair.backtest.current_team import current_team
from secondchair.backtest.preflight import inspect_team
from secondchair.backtest.version_guard import VersionGuard
from secondchair.backtest.worker_setup import hidden_files
from secondchair.config import CONFIG_NAME, Config, load_config
from secondchair.errors import ConfigError, SecondchairError
from secondchair.gate.client import Gate
from secondchair.gate.route import ALREADY_ROUTED, Route, to_person
from secondchair.gate.route_log import RouteLog
from secondchair.intake.single_row import read_single_row
from secondchair.records import ActionCall, Failure, Reason, Replay, Ticket, is_confident
from secondchair.records.whole_decision import WholeDecision
from secondchair.rollout.temporary_warehouse import own_or_temporary_warehouse
from secondchair.versions.version import Version
from secondchair.warehouse import versions
from secondchair.warehouse.connection import Warehouse
from secondchair.workers.action_runner import ActionRunner
from secondchair.workers.pool import WorkerPool
from secondchair.workers.protocol import WorkerSpec
from secondchair.workers.sizing import divide


@dataclass(frozen=True, kw_only=True)
class Decision:
    route: Route
    """Act on the decision only if `route.execute`. Otherwise hand the ticket to a person, and do not show it."""
    decision: str | None = None
    reason: str | None = None
    """Why there is no decision."""
    confidence: float | None = None
    rationale: str = ""
    actions: tuple[ActionCall, ...] = ()
    """The team's calls to action tools. They have been carried out if, and only if, `route.execute`."""
    answer: Mapping[str, object] = frozendict()
    """The keys of the team's answer that a part names. The backtest proved no other."""


class Live:
    """With no permit it is live shadow mode: each proposal is logged, and nothing is done. Thread-safe."""

    def __init__(self, config: Config, team: str | None) -> None:
        self._settings, self._min_confidence = config.tickets, config.policy.min_confidence
        self._answer_keys = {part.path.partition(".")[0] for part in config.parts.values() if part.answer}
        self._gate, self._log = Gate(config.paths.permit), RouteLog(config.paths.route_log)
        with ExitStack() as stack:
            warehouse = stack.enter_context(own_or_temporary_warehouse(config))
            spec, version = _live_team(config, warehouse, team)
            self._actions = stack.enter_context(closing(ActionRunner(spec.team)))
            specs = divide(spec, config.replay.concurrency, workers=1)
            self._pool = stack.enter_context(WorkerPool(specs, on_results=VersionGuard(warehouse, version)))
            self._pool.wait_until_built()
            stack.callback(self._pool.drain)
            self._closing = stack.pop_all()
        self.version = version.id
        self._reading = threading.Lock()
        self._callers = ThreadPoolExecutor(config.replay.concurrency)
        """For `decide_async`: asyncio's own few threads would hold the tickets in flight far under the concurrency."""

    @classmethod
    def load(cls, path: str | os.PathLike[str] = CONFIG_NAME, team: str | None = None) -> Self:
        """Builds the team, which takes a few seconds: do it once, when your service starts."""
        return cls(load_config(path), team)

    def decide(self, row: Mapping[str, object]) -> Decision:
        """`row` has the columns of your export that are known on arrival. Whatever goes wrong, a person decides."""
        try:
            with self._reading:  # threads that read at once slow each other down severalfold
                ticket, amount = read_single_row(row, self._settings)
        except Exception as error:
            return Decision(route=to_person("bad_input", str(error)))
        try:
            replay = self._pool.submit(ticket).result()
        except Exception as error:
            replay = Replay.of_failure(Failure.CRASH, str(error))
        proposal, actions = replay.proposal, replay.actions
        if proposal.decision is not None and not is_confident(proposal.confidence, self._min_confidence):
            proposal = replace(proposal, decision=None, reason=Reason.LOW_CONFIDENCE)
        try:
            route = self._route(
                ticket, WholeDecision.of(replay.tools, proposal.details, row, amount), replay, proposal.decision
            )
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
            answer={key: value for key, value in (proposal.details or {}).items() if key in self._answer_keys},
        )

    async def decide_async(self, row: Mapping[str, object]) -> Decision:
        return await asyncio.get_running_loop().run_in_executor(self._callers, self.decide, row)

    def close(self) -> None:
        """Tickets in flight finish first."""
        self._closing.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _route(self, ticket: Ticket, whole: WholeDecision, replay: Replay, decision: str | None) -> Route:
        route = self._gate.route(
            ticket_id=ticket.id,
            segment=ticket.segment,
            decision=decision,
            version=self.version,
            confidence=replay.proposal.confidence,
            amount=whole.amount,
            model=replay.models,
            actions=whole.actions,
            ticket=whole.row,
            lookups=whole.lookups,
            answer=whole.answer,
        )
        if not self._log.claim(ticket.id):
            return ALREADY_ROUTED
        self._log.add_route(ticket, self.version, route, replay)
        return route

    def _carry_out(self, ticket: Ticket, actions: Sequence[ActionCall], route: Route) -> Route:
        if (failure := self._actions.carry_out(actions)) is None:
            return route
        with suppress(OSError):
            self._log.add_action_failure(ticket.id, failure)
        return to_person("action_failed", f"{failure} A person must check what was done.")


def _live_team(config: Config, warehouse: Warehouse, team: str | None) -> tuple[WorkerSpec, Version]:
    """It gets no history tables: a live ticket has only just arrived, so its lookups really run."""
    inspect_team(config, warehouse, team)
    with warehouse.transaction() as db:
        spec, version = current_team(db, config, team)
        precedents = versions.precedents(db, version)
    if not spec.decisions.proposable or (spec.learn_from and not precedents):
        raise SecondchairError(
            f"{spec.name} cannot run here: it needs a precedent team's warehouse, or else the decisions, "
            "from the warehouse, a permit or [decisions]."
        )
    if problem := adapter_for(spec.settings).live_problem(spec):
        raise ConfigError(problem)
    return WorkerSpec(team=spec, hidden=hidden_files(config.paths, spec), precedents=precedents, live=True), version

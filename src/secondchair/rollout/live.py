"""In production: runs the very team that was backtested on a live ticket, and obeys the permit."""

import asyncio
import os
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from secondchair.agents.adapters.registry import adapter_for
from secondchair.backtest.current_team import current_team
from secondchair.backtest.preflight import inspect_team
from secondchair.backtest.scope import text_model_key
from secondchair.backtest.worker_setup import hidden_files
from secondchair.config.loading import load_config
from secondchair.config.paths import CONFIG_NAME
from secondchair.config.schema import Config
from secondchair.errors import ConfigError, SecondchairError
from secondchair.gate.claims import Claim, State
from secondchair.gate.evaluate import RouteRequest
from secondchair.gate.permits import Permits
from secondchair.gate.route import CANCELLED, Route, to_person
from secondchair.gate.route_log import replay_part
from secondchair.gate.router import Router, unreachable
from secondchair.gate.store import StoreError
from secondchair.gate.stores import store_of
from secondchair.intake.single_row import LiveTicket, RowReader
from secondchair.records import Failure, Reason
from secondchair.records.proposal import is_confident
from secondchair.records.replay import ActionCall, Replay
from secondchair.records.whole_decision import WholeDecision
from secondchair.rollout.execution import Execution
from secondchair.rollout.live_workers import LiveWorkers
from secondchair.rollout.temporary_warehouse import own_or_temporary_warehouse
from secondchair.screen.text_model import TextModel
from secondchair.versions.version import Version
from secondchair.warehouse import screens, versions
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.workers.protocol import WorkerSpec

PROVIDER_DOWN_SECONDS = 30
"""The health check fails for this long after the provider has failed a ticket, unless it answers another."""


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
    """The team's calls to action tools. All have been carried out if, and only if, `route.execute`."""
    answer: Mapping[str, object] = field(default_factory=dict)
    """The team's whole answer. The backtest proved only its decision, and the keys that a part names."""
    claim: Claim | None = None
    """What is stored of the ticket's route: for a repeated call, of the first."""


class Health(NamedTuple):
    ok: bool
    reason: str = ""

    def __bool__(self) -> bool:
        return self.ok


class Live:
    """With no permit it is live shadow mode: each proposal is logged, and nothing is done.

    It is thread-safe, and works in a forked child, which starts workers of its own.
    """

    def __init__(self, config: Config, team: str | None) -> None:
        self._reader, self._min_confidence = RowReader(config), config.policy.min_confidence
        self.router = Router(store_of(config.paths))
        with own_or_temporary_warehouse(config) as warehouse:
            self._spec, self._version = _live_team(config, warehouse, team)
        self._warehouse = warehouse if config.paths.has_writable_warehouse else None
        self.version = self._version.id
        self._provider_failed: tuple[float, str] | None = None
        self._begin()
        own = weakref.WeakMethod(self._begin)
        os.register_at_fork(after_in_child=lambda: (begin := own()) and begin())
        try:
            self._start_workers()
        except BaseException:
            self.close()
            raise

    @classmethod
    def load(cls, path: str | os.PathLike[str] = CONFIG_NAME, team: str | None = None) -> Self:
        """Builds the team, which takes a few seconds: do it once, when your service starts."""
        return cls(load_config(path), team)

    def decide(self, row: Mapping[str, object]) -> Decision:
        """`row` is shaped like a record of your export. Whatever goes wrong, a person decides."""
        return self._decide(row, lambda: False)

    async def decide_async(self, row: Mapping[str, object]) -> Decision:
        """No action starts once this is cancelled. If one had, the route is listed as unfinished."""
        cancelled = threading.Event()
        try:
            work = self._callers.submit(self._decide, row, cancelled.is_set)
        except RuntimeError:
            return Decision(route=to_person("error", "It has been closed."))
        try:
            return await asyncio.wrap_future(work)
        except asyncio.CancelledError:
            cancelled.set()
            work.add_done_callback(self._report_undelivered)
            raise

    def health(self) -> Health:
        """Whether it can decide a ticket now. It also replaces a worker that was lost."""
        try:
            self._workers.check_files()
            self._start_workers()
            self.router.store.permit_stamp()
        except SecondchairError as error:
            return Health(False, error.for_logs)
        if (failed := self._provider_failed) and time.monotonic() < failed[0] + PROVIDER_DOWN_SECONDS:
            return Health(False, failed[1])
        return Health(True)

    def close(self) -> None:
        """Tickets in flight finish first."""
        self._callers.shutdown()
        with self._idle:
            self._idle.wait_for(lambda: not self._in_flight)
        self._workers.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _begin(self) -> None:
        """Makes all that belongs to one process. A forked child has none of its parent's threads."""
        self._parents = getattr(self, "_workers", None)  # kept, so that no finaliser here touches the parent's workers
        self._workers: LiveWorkers = LiveWorkers(self._spec, self._version, self._warehouse)
        self._callers = ThreadPoolExecutor(self._spec.team.replay.concurrency)
        self._idle, self._in_flight = threading.Condition(), 0

    def _start_workers(self) -> None:
        self._workers.pool()
        if self._spec.team.actions:
            self._workers.actions()

    def _decide(self, row: Mapping[str, object], is_cancelled: Callable[[], bool]) -> Decision:
        with self._idle:
            self._in_flight += 1
        try:
            try:
                live = self._reader.read(row, self.router.decimal_mark)
            except Exception as error:
                return Decision(route=to_person("bad_input", str(error)))
            if earlier := self.router.store.find(live.ticket.id):
                return Decision(route=earlier.repeat, decision=earlier.decision, claim=earlier)
            return self._route(live, self._workers.pool().submit(live.ticket).result(), is_cancelled)
        except StoreError as error:
            return Decision(route=unreachable(error))
        except Exception as error:
            return Decision(route=to_person("error", f"The team cannot run: {error}"), reason=Failure.CRASH)
        finally:
            with self._idle:
                self._in_flight -= 1
                self._idle.notify_all()

    def _route(self, live: LiveTicket, replay: Replay, is_cancelled: Callable[[], bool]) -> Decision:
        proposal = replay.proposal
        if proposal.decision is not None and not is_confident(proposal.confidence, self._min_confidence):
            proposal = replace(proposal, decision=None, reason=Reason.LOW_CONFIDENCE)
        whole = WholeDecision.of(replay.tools, proposal.details, live.cells, live.amount)
        request = RouteRequest.of(
            live.ticket, self.version, proposal.decision, proposal.confidence, replay.models, whole
        )
        route, claim = self._claim_and_act(request, replay, is_cancelled)
        said = {"decision": proposal.decision, "confidence": proposal.confidence, "rationale": proposal.rationale}
        return Decision(
            route=route,
            decision=proposal.decision,
            reason=proposal.reason,
            confidence=proposal.confidence,
            rationale=proposal.rationale,
            actions=replay.actions,
            answer=said | (proposal.details or {}),
            claim=claim,
        )

    def _claim_and_act(
        self, request: RouteRequest, replay: Replay, is_cancelled: Callable[[], bool]
    ) -> tuple[Route, Claim | None]:
        """A ticket that fails for no fault of its own is not claimed, so it can be sent again."""
        proposal, calls = replay.proposal, replay.actions
        failed = to_person("error", f"The team ended in an error ({proposal.reason}): {proposal.rationale}")
        if proposal.reason is Failure.PROVIDER:
            self._provider_failed = time.monotonic(), "The model's provider failed the latest ticket."
            return failed, None
        self._provider_failed = None
        if is_cancelled():
            return CANCELLED, None
        permission = self.router.ask(request)
        if proposal.failed:
            permission = permission._replace(route=failed)
        if not (permission.route.execute and calls):
            return self.router.claim(permission, replay_part(replay), State.CLAIMED)
        runner = self._workers.actions()
        if missing := [call["tool"] for call in calls if call["tool"] not in runner.tools]:
            return to_person("error", f"Nothing was done: give tools.{missing[0]} a function to carry it out."), None
        with self._workers.action_slots:
            route, claim = self.router.claim(permission, replay_part(replay), State.CLAIMED)
            if route.execute and claim:
                return Execution(self.router, runner, request, is_cancelled).carry_out(claim, calls)
            return route, claim

    def _report_undelivered(self, work: Future[Decision]) -> None:
        if not work.cancelled() and (found := work.result()).route.execute and found.claim:
            with suppress(StoreError):
                self.router.end(found.claim.then(State.UNDELIVERED if found.actions else State.STOPPED))


def _live_team(config: Config, warehouse: Warehouse, team: str | None) -> tuple[WorkerSpec, Version]:
    """It gets no history tables: a live ticket has only just arrived, so its lookups really run."""
    inspect_team(config, warehouse, team)
    with warehouse.transaction() as db:
        spec, version = current_team(db, config, team)
        precedents = versions.precedents(db, version)
        text_model = _text_model(db, config, version) if spec.uses_text_model else None
    if (
        not spec.decisions.proposable
        or (spec.learn_from and not precedents)
        or (spec.uses_text_model and not text_model)
    ):
        raise SecondchairError(
            f"{spec.name} cannot run here: it needs a precedent team's warehouse, or else the decisions, "
            "from the warehouse, a permit or [decisions]."
        )
    if problem := adapter_for(spec.settings).live_problem(spec):
        raise ConfigError(problem)
    return WorkerSpec(
        team=spec, hidden=hidden_files(config.paths, spec), precedents=precedents, text_model=text_model, live=True
    ), version


def _text_model(db: Connection, config: Config, version: Version) -> TextModel | None:
    """The one that was signed, if the permit holds it."""
    permit = Permits(store_of(config.paths)).read()
    signed = (permit.screens or {}).values() if permit and permit.version == version.id else ()
    return next((screen.text_model for screen in signed), None) or screens.text_model(db, text_model_key(db, config))

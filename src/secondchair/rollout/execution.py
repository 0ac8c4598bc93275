"""Carries out a claimed route's actions. Each state is stored before the next step begins."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from secondchair.gate.claims import Claim, State
from secondchair.gate.evaluate import RouteRequest
from secondchair.gate.route import CANCELLED, EXECUTE, Route, to_person
from secondchair.gate.router import Router, unreachable
from secondchair.gate.store import StoreError
from secondchair.hashing import digest
from secondchair.records import ActionCall
from secondchair.workers.action_runner import ActionRunner

START_SECONDS = 0.5
"""An action starts within this time of the permit being read, or not on that reading."""
TRIES = 3
NOT_STARTED = to_person("error", "The process that carries out actions was lost, or too busy to start one in time.")


@dataclass(frozen=True)
class Execution:
    router: Router
    runner: ActionRunner
    request: RouteRequest
    is_cancelled: Callable[[], bool]

    def carry_out(self, claim: Claim, calls: Sequence[ActionCall]) -> tuple[Route, Claim]:
        for done, call in enumerate(calls):
            try:
                self.router.store.update(claim := claim.then(State.STARTED, done=done))
            except StoreError as error:
                return self._stopped(claim, unreachable(error))
            found = self._run(call, digest([claim.key, done, call["tool"]], 32))
            if isinstance(found, Route):
                return self._stopped(claim, found)
            if found is not None:
                failed = claim.then(State.FAILED, detail=f"The action {call['tool']} failed.")
                why = (
                    f"The action {call['tool']} failed, after {done} others: {found} A person must check what was done."
                )
                return self._ended(to_person("action_failed", why), failed)
        return self._ended(EXECUTE, claim.then(State.DONE, done=len(calls)))

    def _run(self, call: ActionCall, key: str) -> Route | str | None:
        """Returns why it was not started, or how it failed."""
        for _ in range(TRIES):
            asked = time.monotonic()
            route = self.router.ask(self.request._replace(at=time.time()), max_age=0).route
            if not route.execute or self.is_cancelled():
                return CANCELLED if route.execute else route
            if (result := self.runner.run(call, key, asked + START_SECONDS)).has_started:
                return result.failure
        return NOT_STARTED

    def _stopped(self, claim: Claim, why: Route) -> tuple[Route, Claim]:
        detail = f"Its code was {why.code}."
        if not claim.done:
            return self._ended(why, claim.then(State.STOPPED, detail=detail))
        reason = f"It was stopped after {claim.done} of its actions. {why.reason} A person must check what was done."
        return self._ended(to_person("action_failed", reason), claim.then(State.FAILED, detail=detail))

    def _ended(self, route: Route, claim: Claim) -> tuple[Route, Claim]:
        with suppress(StoreError):  # it then stays listed as unfinished, and the caller is still told the truth
            self.router.end(claim, "" if route.execute else route.reason)
        return route, claim

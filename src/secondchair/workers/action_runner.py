"""Carries out the actions of a decision that the permit covers. The only code that runs an action tool."""

import asyncio
import threading
from collections.abc import Sequence

from secondchair.agents.adapters.interface import Action
from secondchair.agents.adapters.registry import adapter_for
from secondchair.agents.runtime.rendering import describe_error
from secondchair.privacy.secrets import Redactor
from secondchair.records import ActionCall
from secondchair.versions.spec import TeamSpec
from secondchair.workers.local import LocalWorker
from secondchair.workers.team_builder import enter_project

_runner = asyncio.Runner()
_actions: dict[str, Action] = {}


class ActionRunner:
    """Owns a process with no sandbox, in which no team ever decides. Thread-safe."""

    def __init__(self, spec: TeamSpec) -> None:
        self._spec, self._lock = spec, threading.Lock()
        self._worker: LocalWorker | None = None

    def carry_out(self, calls: Sequence[ActionCall]) -> str | None:
        """One ticket at a time. Returns what went wrong. Nothing is retried, since it might then be done twice."""
        with self._lock:
            self._worker = self._worker or LocalWorker()
            try:
                return self._worker.submit(_in_worker, self._spec, calls).result(self._spec.replay.timeout_seconds)
            except Exception as error:
                self._kill()
                return f"An action may or may not have been done ({type(error).__name__})."

    def close(self) -> None:
        with self._lock:
            self._kill()

    def _kill(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker = None


def _in_worker(spec: TeamSpec, calls: Sequence[ActionCall]) -> str | None:
    failure = _runner.run(_carry_out(spec, calls))
    return failure and Redactor(spec.key_variables)(failure)


async def _carry_out(spec: TeamSpec, calls: Sequence[ActionCall]) -> str | None:
    if not _actions:
        enter_project(spec.folder)
        _actions.update(await adapter_for(spec.settings).actions(spec))
    if missing := [call["tool"] for call in calls if call["tool"] not in _actions]:
        return f"Nothing was done: give tools.{missing[0]} a function, so that it can be carried out."
    for done, call in enumerate(calls):
        try:
            await _actions[call["tool"]](call["arguments"])
        except Exception as error:
            return f"The action {call['tool']} failed, after {done} others: {describe_error(error)}"
    return None

"""Carries out the actions of a decision that the permit covers. The only code that runs an action tool."""

import asyncio
import itertools
import secrets
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Client, Listener
from typing import Any, NamedTuple

from secondchair.agents.adapters.interface import Action
from secondchair.agents.adapters.registry import adapter_for
from secondchair.agents.runtime.rendering import describe_error
from secondchair.errors import SecondchairError
from secondchair.privacy.secrets import Redactor
from secondchair.records import ActionCall
from secondchair.versions.spec import TeamSpec
from secondchair.workers.local import LocalWorker
from secondchair.workers.supervisor import BUILD_SECONDS
from secondchair.workers.team_builder import enter_project


class ActionResult(NamedTuple):
    has_started: bool = True
    failure: str | None = None
    """It may quote the ticket."""


class ActionRunner:
    """Owns a process with no sandbox, in which no team ever decides. It runs many actions at once. Thread-safe."""

    def __init__(self, spec: TeamSpec) -> None:
        """Returns once the actions are loaded, so that none is ever kept waiting after the gate has allowed it."""
        self._timeout, self._worker = spec.replay.timeout_seconds, LocalWorker()
        self._numbers, self._sending = itertools.count(), threading.Lock()
        self._waiting: dict[int, Future[ActionResult]] = {}
        try:
            address, self.tools = self._worker.submit(_start, spec, key := secrets.token_bytes()).result(BUILD_SECONDS)
            self._pipe = Client(address, authkey=key)
        except Exception as error:
            self.close()
            raise SecondchairError(t"The actions cannot be loaded: {describe_error(error):private}") from None
        self.is_alive = True
        threading.Thread(target=self._collect, name="action-results", daemon=True).start()

    def run(self, call: ActionCall, key: str, start_by: float) -> ActionResult:
        """It is not started after `start_by`, in monotonic time. Nothing is retried, since it might be done twice."""
        future = self._waiting[number := next(self._numbers)] = Future()
        try:
            try:
                with self._sending:
                    self._pipe.send((number, call, key, start_by))
            except OSError:
                return ActionResult(has_started=False)
            return future.result(self._timeout)
        except TimeoutError:
            return ActionResult(failure=f"It gave no answer in {self._timeout:g} s, and may or may not be done.")
        finally:
            del self._waiting[number]

    def close(self) -> None:
        self._worker.kill()

    def _collect(self) -> None:
        try:
            while True:
                number, result = self._pipe.recv()
                if future := self._waiting.get(number):
                    future.set_result(result)
        except EOFError, OSError:
            self.is_alive = False
            with self._sending:
                self._pipe.close()
            for future in self._waiting.copy().values():
                if not future.done():
                    future.set_result(ActionResult(failure="Its process died, so it may or may not be done."))


def _start(spec: TeamSpec, password: bytes) -> tuple[Any, frozenset[str]]:
    """In the worker. Returns the address of a socket that takes one connection, and the tools that it can run."""
    enter_project(spec.folder)
    loop, redact = asyncio.new_event_loop(), Redactor(spec.key_variables)
    loop.set_default_executor(ThreadPoolExecutor(2 * spec.replay.concurrency))
    actions = loop.run_until_complete(adapter_for(spec.settings).actions(spec))

    listener = Listener(family="AF_UNIX", authkey=password)

    def listen() -> None:
        with listener:
            pipe = listener.accept()

        async def run(number: int, call: ActionCall, key: str, start_by: float) -> None:
            pipe.send((number, await _attempt(actions[call["tool"]], call, key, start_by, redact)))

        while True:
            asyncio.run_coroutine_threadsafe(run(*pipe.recv()), loop)

    for work in (loop.run_forever, listen):
        threading.Thread(target=work, daemon=True).start()
    return listener.address, frozenset(actions)


async def _attempt(action: Action, call: ActionCall, key: str, start_by: float, redact: Redactor) -> ActionResult:
    if time.monotonic() > start_by:
        return ActionResult(has_started=False)
    try:
        await action(call["arguments"], key)
    except (Exception, SystemExit) as error:
        return ActionResult(failure=redact(describe_error(error)))
    return ActionResult()

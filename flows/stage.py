"""Runs a stage as a Prefect task, without telling Prefect anything about a ticket."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from secondchair.errors import SecondchairError
from secondchair.stages.importing import import_tickets
from secondchair.stages.listener import Listener, Logger
from secondchair.stages.workspace import Workspace

T = TypeVar("T")


class StageFailed(Exception):
    """All that Prefect is told of a failure: it stores messages, and ours may quote a ticket."""


@dataclass
class Caller:
    """What passes between a flow and a caller in the same process, unseen by Prefect."""

    workspace: Workspace
    listener: Listener = field(default_factory=Listener)
    unattended: bool = False
    has_imported: bool = False
    failure: Exception | None = None
    result: Any = None

    @classmethod
    def of_this_run(cls, config: str) -> Caller:
        """A flow that a Prefect worker started has no caller but the config."""
        return _CALLER.get(None) or cls(Workspace.load(config), Logger(), unattended=True)

    def run(self, flow: Callable[..., object], **parameters: Any) -> Any:
        """Runs a flow and returns its result, or raises what really went wrong."""
        try:
            with self.present():
                flow(str(self.workspace.config_path), **parameters)
        except StageFailed as failed:
            raise self.failure or failed from None
        return self.result

    @contextmanager
    def present(self) -> Iterator[None]:
        """Makes it the caller of any flow that is started inside."""
        entry = _CALLER.set(self)
        try:
            yield
        finally:
            _CALLER.reset(entry)

    def import_once(self) -> None:
        """However many teams a run has, they are judged on the same tickets."""
        if not self.has_imported:
            self.listener.imported(self.stage("import", "Importing tickets", lambda: import_tickets(self.workspace)))
            self.has_imported = True

    def stage(self, name: str, label: str, work: Callable[[], T]) -> T:
        """The result is handed over beside Prefect, which would otherwise walk through every ticket in it."""
        results: list[T] = []

        @task(name=name, cache_policy=NO_CACHE, persist_result=False)
        def stage() -> None:
            try:
                results.append(work())
            except Exception as error:
                self.failure = error
                if self.unattended and name not in ("import", "check"):  # their errors may quote a ticket
                    self.listener.note(str(error) if isinstance(error, SecondchairError) else repr(type(error)))
            if not results:
                raise StageFailed(
                    f"{name} failed with {type(self.failure).__name__}. Run its command by hand to see why."
                )

        self.listener.working(label)
        stage()
        return results[0]


_CALLER: ContextVar[Caller] = ContextVar("caller")

"""What passes between a flow and a caller in the same process. It may quote tickets, so Prefect never sees it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from secondchair.backtest.progress import Progress
from secondchair.config import Config, load_config
from secondchair.config.loading import config_file
from secondchair.readiness.result import Readiness
from secondchair.readiness.robustness import Robustness
from secondchair.rollout.audit import Audit
from secondchair.warehouse.connection import Warehouse


@dataclass
class Caller:
    config: Config
    progress: Progress = field(default_factory=Progress)
    has_imported: bool = False
    failure: Exception | None = None
    readiness: Readiness | None = None
    robustness: Robustness | None = None
    audit: Audit | None = None

    @property
    def warehouse(self) -> Warehouse:
        return Warehouse(self.config.paths.warehouse)


CALLER: ContextVar[Caller] = ContextVar("caller")


def caller_of(config: str) -> Caller:
    """A flow that a Prefect worker started, or a task in someone else's flow, has only the config's path."""
    caller = CALLER.get(None)
    return caller if caller and caller.config.paths.config == config_file(config) else Caller(load_config(config))


@contextmanager
def one_caller(config: str) -> Iterator[Caller]:
    """So that all the tasks of a flow see the same config, even if the file is edited meanwhile."""
    with CALLER.set(caller := caller_of(config)):
        yield caller

"""What runs on a Dask worker: it hosts a local worker there, so the walls and the watchdog work just the same."""

import multiprocessing
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from secondchair import agents, blueprint, config, masking, records, text
from secondchair.agents.worker import Assignment, Returns
from secondchair.blueprint.recipe import file_hash
from secondchair.errors import SecondchairError
from secondchair.stages.workers import LocalWorker

ABANDONED_SECONDS = 120


class Call:
    """Opaque to Dask, which would otherwise search every ticket for futures."""

    def __init__(
        self, name: str, job: Callable[[Any], Returns], argument: Any, start: tuple[dict[str, bytes], str] | None
    ) -> None:
        self.name, self.job, self.argument, self.start = name, job, argument, start

    def __repr__(self) -> str:
        return f"call to {self.name}"


@dataclass
class _Hosted:
    worker: LocalWorker
    folder: tempfile.TemporaryDirectory[str]
    patience: float
    reaper: threading.Timer | None = None


_hosted: dict[str, _Hosted] = {}


def relay(call: Call) -> Returns:
    """Runs on the cluster."""
    from distributed import secede

    secede()  # type: ignore[no-untyped-call]
    argument = _host(call.name, call.argument, *call.start) if call.start else call.argument
    if (hosted := _hosted.get(call.name)) is None:
        raise BrokenExecutor("Its Dask worker has gone.")
    if hosted.reaper:
        hosted.reaper.cancel()
    hosted.reaper = threading.Timer(hosted.patience, dismiss, [call.name])  # in case the flow is killed
    hosted.reaper.daemon = True
    hosted.reaper.start()
    return hosted.worker.submit(call.job, argument).result()


def _host(name: str, assignment: Assignment, files: dict[str, bytes], theirs: str) -> Assignment:
    if theirs != release():
        raise SecondchairError("A Dask worker has another release of Secondchair. Install the same one everywhere.")
    folder = tempfile.TemporaryDirectory(prefix="secondchair-team-")
    for path, content in files.items():
        Path(folder.name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, path).write_bytes(content)
    multiprocessing.current_process().daemon = False  # Dask's workers are daemons, which may start no process
    _hosted[name] = _Hosted(LocalWorker(), folder, assignment.blueprint.replay.timeout_seconds + ABANDONED_SECONDS)
    return replace(assignment, blueprint=replace(assignment.blueprint, folder=Path(folder.name)))


def dismiss(name: str) -> None:
    if hosted := _hosted.pop(name, None):
        hosted.worker.kill()
        hosted.folder.cleanup()


@cache
def release() -> str:
    """A hash of our own code that can change a decision."""
    packages = [Path(package.__path__[0]) for package in (agents, blueprint, config)]
    modules = [Path(str(module.__file__)) for module in (masking, records, text)]
    return text.digest(sorted(map(file_hash, [*modules, *(file for path in packages for file in path.rglob("*.py"))])))

"""What runs on a Dask worker. It hosts a local worker there, so the sandbox and the watchdog work just the same."""

import multiprocessing
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

lazy import distributed

from secondchair import agents, config, encoding, hashing, names, privacy, records, versions, words, workers
from secondchair.errors import SecondchairError
from secondchair.workers.local import LocalWorker
from secondchair.workers.protocol import JobBatch, ResultBatch, WorkerSpec

ABANDONED_SECONDS = 120


class OpaqueCall:
    """Hides a call's arguments from Dask, which would search every ticket for futures and might log them."""

    def __init__(self, call: Callable[[], ResultBatch]) -> None:
        self.call = call

    def __repr__(self) -> str:
        return "a call to a Secondchair worker"


@dataclass
class _Hosted:
    worker: LocalWorker
    folder: tempfile.TemporaryDirectory[str]
    patience: float
    reaper: threading.Timer | None = None


_hosted: dict[str, _Hosted] = {}


def run_call(opaque: OpaqueCall) -> ResultBatch:
    distributed.secede()  # type: ignore[no-untyped-call]
    return opaque.call()


def start_hosted(name: str, spec: WorkerSpec, files: dict[str, bytes], their_release: str) -> ResultBatch:
    if their_release != release_hash():
        raise SecondchairError("A Dask worker has another release of Secondchair. Install the same one everywhere.")
    folder = tempfile.TemporaryDirectory(prefix="secondchair-team-")
    for path, content in files.items():
        Path(folder.name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, path).write_bytes(content)
    multiprocessing.current_process().daemon = False  # Dask's workers are daemons, which may start no process
    _hosted[name] = _Hosted(LocalWorker(), folder, spec.team.replay.timeout_seconds + ABANDONED_SECONDS)
    return _keep_alive(name).start(replace(spec, team=replace(spec.team, folder=Path(folder.name)))).result()


def exchange_hosted(name: str, batch: JobBatch) -> ResultBatch:
    return _keep_alive(name).exchange(batch).result()


def kill_hosted(name: str) -> None:
    if hosted := _hosted.pop(name, None):
        hosted.worker.kill()
        hosted.folder.cleanup()


def _keep_alive(name: str) -> LocalWorker:
    """A hosted worker is killed when no call has come for a while, in case the backtest itself was killed."""
    if (hosted := _hosted.get(name)) is None:
        raise BrokenExecutor("Its Dask worker has gone.")
    if hosted.reaper:
        hosted.reaper.cancel()
    hosted.reaper = threading.Timer(hosted.patience, kill_hosted, [name])
    hosted.reaper.daemon = True
    hosted.reaper.start()
    return hosted.worker


@cache
def release_hash() -> str:
    """Of our own code that can change a decision."""
    packages = [Path(package.__path__[0]) for package in (agents, config, privacy, records, versions, workers)]
    modules = [Path(str(module.__file__)) for module in (encoding, hashing, names, words)]
    files = [*modules, *(file for path in packages for file in path.rglob("*.py"))]
    return hashing.digest(sorted(map(hashing.file_hash, files)))

"""Workers on a Dask cluster. Each is a local worker there, so the walls and the watchdog work just the same."""

import multiprocessing
import secrets
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

from secondchair import agents
from secondchair.agents import worker
from secondchair.agents.worker import Assignment, Returns
from secondchair.blueprint.recipe import KEYS_AND_CACHES, file_hash
from secondchair.errors import ConfigError, SecondchairError
from secondchair.stages.checking import Checked
from secondchair.stages.workers import LocalWorker, Workforce
from secondchair.text import digest

CONNECT_SECONDS = 15
ABANDONED_SECONDS = 120
SENT_SUFFIXES = (".py", ".md", ".txt", ".json", ".toml", ".yaml", ".yml", ".j2", ".jinja")
LARGEST_SENT, MOST_SENT = 2**20, 2**26


@contextmanager
def cluster(address: str, checked: Checked) -> Iterator[Workforce]:
    try:
        from distributed import Client
    except ImportError:
        raise ConfigError('--dask needs an extra: `uv sync --extra dask` or `pip install ".[dask]"`.') from None
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise SecondchairError(f"No Dask scheduler with a worker answers at {address}. Start them first.") from None
    files, hired = _team_files(checked), iter(range(2**31))

    def hire() -> "_Remote":
        if not (places := sorted(client.nthreads())):
            raise SecondchairError("The Dask cluster has no worker left. Start one, then run the command again.")
        return _Remote(client, places[next(hired) % len(places)], files)

    with client:
        yield Workforce(hire, len(client.nthreads()))


class _Remote:
    def __init__(self, client: Any, place: str, files: dict[str, bytes]) -> None:
        # If that Dask worker goes, the call lands on another, which does not know the name and says so.
        self._executor = client.get_executor(workers=[place], allow_other_workers=True, pure=False)
        self._name, self._files = secrets.token_hex(8), files

    def submit(self, job: Callable[[Any], Returns], argument: Any, /) -> "Future[Returns]":
        start = (self._files, _release()) if job is worker.start else None
        future: Future[Returns] = self._executor.submit(_relay, _Call(self._name, job, argument, start))
        return future

    def kill(self) -> None:
        with suppress(Exception):
            self._executor.submit(_dismiss, self._name).result(CONNECT_SECONDS)


class _Call:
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


def _relay(call: _Call) -> Returns:
    """Runs on the cluster."""
    from distributed import secede

    secede()  # type: ignore[no-untyped-call]
    argument = _host(call.name, call.argument, *call.start) if call.start else call.argument
    if (hosted := _hosted.get(call.name)) is None:
        raise BrokenExecutor("Its Dask worker has gone.")
    if hosted.reaper:
        hosted.reaper.cancel()
    hosted.reaper = threading.Timer(hosted.patience, _dismiss, [call.name])  # in case the flow is killed
    hosted.reaper.daemon = True
    hosted.reaper.start()
    return hosted.worker.submit(call.job, argument).result()


def _host(name: str, assignment: Assignment, files: dict[str, bytes], release: str) -> Assignment:
    if release != _release():
        raise SecondchairError("A Dask worker has another release of Secondchair. Install the same one everywhere.")
    folder = tempfile.TemporaryDirectory(prefix="secondchair-team-")
    for path, content in files.items():
        Path(folder.name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(folder.name, path).write_bytes(content)
    multiprocessing.current_process().daemon = False  # Dask's workers are daemons, which may start no process
    _hosted[name] = _Hosted(LocalWorker(), folder, assignment.blueprint.replay.timeout_seconds + ABANDONED_SECONDS)
    return replace(assignment, blueprint=replace(assignment.blueprint, folder=Path(folder.name)))


def _dismiss(name: str) -> None:
    if hosted := _hosted.pop(name, None):
        hosted.worker.kill()
        hosted.folder.cleanup()


@cache
def _release() -> str:
    return digest([file_hash(path) for path in sorted(Path(agents.__file__).parent.rglob("*.py"))])


def _team_files(checked: Checked) -> dict[str, bytes]:
    """Its own files, and the small code and prompt files beside them, which it may yet read. Never an export."""
    assignment, folder = checked.assignment, checked.assignment.blueprint.folder
    if not assignment.blueprint.entry_points:
        return {}
    kept_back = [path.resolve() for path in (*assignment.hidden, *assignment.history_files)]
    paths = {folder / path for path in checked.version.files if not Path(path).is_absolute()}
    for path in (path for suffix in SENT_SUFFIXES for path in folder.glob(f"**/*{suffix}")):
        parts = path.relative_to(folder).parts
        is_private = any(part.startswith(".") or part.endswith("-packages") for part in parts)
        is_private |= path.suffix != ".py" and any(fnmatch(path.name, pattern) for pattern in KEYS_AND_CACHES)
        if not is_private and path.is_file() and path.stat().st_size <= LARGEST_SENT:
            paths.add(path)
    paths = {path for path in paths if path.is_file() and not any(map(path.resolve().is_relative_to, kept_back))}
    if sum(path.stat().st_size for path in paths) > MOST_SENT:
        raise ConfigError(
            f"{folder} holds over {MOST_SENT >> 20} MB of code and text to send. Move what is not the team's."
        )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}

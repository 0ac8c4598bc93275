"""Workers on a Dask cluster."""

import itertools
import secrets
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from secondchair.agents import worker
from secondchair.agents.worker import Returns
from secondchair.errors import ConfigError, SecondchairError
from secondchair.stages.checking import Checked
from secondchair.stages.parcel import team_files
from secondchair.stages.relay import Call, dismiss, relay, release
from secondchair.stages.workers import Workforce

CONNECT_SECONDS = 15


@contextmanager
def cluster(address: str, checked: Checked) -> Iterator[Workforce]:
    try:
        from distributed import Client
    except ImportError:
        raise ConfigError('--dask needs an extra: `uv sync --extra dask` or `pip install ".[dask]"`.') from None
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except OSError, ValueError:
        raise SecondchairError(f"No Dask scheduler with a worker answers at {address}. Start them first.") from None
    files, hired = team_files(checked), itertools.count()

    def hire() -> _Remote:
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

    def submit(self, job: Callable[[Any], Returns], argument: Any, /) -> Future[Returns]:
        start = (self._files, release()) if job is worker.start else None
        future: Future[Returns] = self._executor.submit(relay, Call(self._name, job, argument, start))
        return future

    def kill(self) -> None:
        with suppress(Exception):
            self._executor.submit(dismiss, self._name).result(CONNECT_SECONDS)

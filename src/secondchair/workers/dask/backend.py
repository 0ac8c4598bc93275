"""The pool's side of a worker on a Dask cluster."""

import itertools
import secrets
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

lazy import distributed

from secondchair.errors import SecondchairError, missing_extra
from secondchair.workers.dask.remote import (
    OpaqueCall,
    exchange_hosted,
    kill_hosted,
    release_hash,
    run_call,
    start_hosted,
)
from secondchair.workers.protocol import JobBatch, ResultBatch, Worker, WorkerSpec

CONNECT_SECONDS = 15


class Cluster:
    def __init__(self, address: str, files: dict[str, bytes]) -> None:
        try:
            self._client: Any = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except ImportError:
            raise missing_extra("--dask", "dask") from None
        except OSError, ValueError:
            raise SecondchairError(f"No Dask scheduler with a worker answers at {address}. Start them first.") from None
        self._files, self._started = files, itertools.count()

    @property
    def size(self) -> int:
        return len(self._client.nthreads())

    def new_worker(self) -> Worker:
        if not (places := sorted(self._client.nthreads())):
            raise SecondchairError("The Dask cluster has no worker left. Start one, then run the command again.")
        return _RemoteWorker(self._client, places[next(self._started) % len(places)], self._files)

    def close(self) -> None:
        self._client.close()


class _RemoteWorker:
    def __init__(self, client: Any, place: str, files: dict[str, bytes]) -> None:
        # If that Dask worker goes, the call lands on another, which does not know the name and says so.
        self._executor = client.get_executor(workers=[place], allow_other_workers=True, pure=False)
        self._name, self._files = secrets.token_hex(8), files

    def start(self, spec: WorkerSpec) -> Future[ResultBatch]:
        return self._submit(partial(start_hosted, self._name, spec, self._files, release_hash()))

    def exchange(self, batch: JobBatch) -> Future[ResultBatch]:
        return self._submit(partial(exchange_hosted, self._name, batch))

    def kill(self) -> None:
        with suppress(Exception):
            self._executor.submit(kill_hosted, self._name).result(CONNECT_SECONDS)

    def _submit(self, call: Callable[[], ResultBatch]) -> Future[ResultBatch]:
        future: Future[ResultBatch] = self._executor.submit(run_call, OpaqueCall(call))
        return future

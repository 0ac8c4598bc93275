"""Keeps `Live`'s two worker processes running: the team's, and the one that carries out actions."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

from secondchair.backtest.version_guard import VersionGuard
from secondchair.errors import SecondchairError
from secondchair.hashing import file_hash
from secondchair.versions.version import Version
from secondchair.warehouse.connection import Warehouse
from secondchair.workers.action_runner import ActionRunner
from secondchair.workers.pool import WorkerPool
from secondchair.workers.protocol import WorkerSpec
from secondchair.workers.sizing import divide

RETRY_SECONDS = 1


class LiveWorkers:
    """Each is started on first use and again after it is lost, but only from the files that were approved."""

    def __init__(self, spec: WorkerSpec, version: Version, warehouse: Warehouse | None) -> None:
        self._spec, self._version, self._warehouse = spec, version, warehouse
        self._lock, self._is_closed = threading.Lock(), False
        self._pool: WorkerPool | None = None
        self._actions: ActionRunner | None = None
        self._failed: tuple[float, SecondchairError] | None = None
        self.action_slots = threading.Semaphore(spec.team.replay.concurrency)

    def pool(self) -> WorkerPool:
        """Raises SecondchairError if the team cannot run."""
        with self._lock:
            if self._pool is None or self._pool.failure:
                self._pool = self._started(self._start_pool)
            return self._pool

    def actions(self) -> ActionRunner:
        with self._lock:
            if self._actions is None or not self._actions.is_alive:
                if self._actions:
                    self._actions.close()
                self._actions = self._started(lambda: ActionRunner(self._spec.team))
            return self._actions

    def check_files(self) -> None:
        folder = self._spec.team.folder
        if edited := [path for path, known in self._version.files.items() if file_hash(folder / path) != known]:
            raise SecondchairError(
                f"The team's files have changed since it was loaded: {', '.join(edited)}. Restore them, or restart."
            )

    def close(self) -> None:
        with self._lock, ExitStack() as stack:
            self._is_closed = True
            for worker in (self._pool, self._actions):
                if worker:
                    stack.callback(worker.close)

    def _started[T](self, start: Callable[[], T]) -> T:
        if self._is_closed:
            raise SecondchairError("It has been closed.")
        self.check_files()
        if self._failed and time.monotonic() < self._failed[0] + RETRY_SECONDS:
            raise self._failed[1].rewritten(str)
        try:
            return start()
        except SecondchairError as error:
            self._failed = time.monotonic(), error
            raise

    def _start_pool(self) -> WorkerPool:
        specs = divide(self._spec, self._spec.team.replay.concurrency, workers=1)
        pool = WorkerPool(specs, on_results=VersionGuard(self._warehouse, self._version))
        pool.wait_until_built()
        return pool

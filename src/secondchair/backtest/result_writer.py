"""Stores a backtest's replays as they come back."""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from secondchair.versions.version import Version
from secondchair.warehouse import replays
from secondchair.warehouse.connection import Warehouse
from secondchair.warehouse.replays import Finished

COMMIT_SECONDS = 1.0


class ResultWriter:
    """Commits on a thread of its own, so that workers are fed while the warehouse is busy."""

    def __init__(self, warehouse: Warehouse, version: Version, run_id: int) -> None:
        self._warehouse, self._version, self._run_id = warehouse, version, run_id
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._held: list[Finished] = []
        self._due = 0.0

    def add(self, finished: list[Finished]) -> None:
        self._held += finished
        if self._held and time.monotonic() >= self._due:
            self._commit()

    def flush(self) -> None:
        self._commit()
        if self._writing:
            self._writing.result()

    def close(self) -> None:
        with self._thread:
            self.flush()

    def _commit(self) -> None:
        if self._writing:
            self._writing.result()  # no more is paid for while what was paid for cannot be stored
        if self._held:
            self._writing, self._held = self._thread.submit(self._write, self._held), []
        self._due = time.monotonic() + COMMIT_SECONDS

    def _write(self, finished: list[Finished]) -> None:
        with self._warehouse.transaction() as db:
            replays.store(db, self._version, self._run_id, finished)

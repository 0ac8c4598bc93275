"""One transaction at a time, from any process."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import duckdb
from filelock import FileLock, Timeout
lazy import pandas as pd
lazy import pyarrow as pa

from secondchair.errors import SecondchairError
from secondchair.warehouse.engine import attach, opened
from secondchair.warehouse.migrate import migrate

Connection = duckdb.DuckDBPyConnection

LOCK_WAIT_SECONDS = 300
OUTSIDER_WAIT_SECONDS = 10
CACHE_FOLDER = "cache"


@dataclass(frozen=True)
class Warehouse:
    """DuckDB lets one process hold a file, so every use opens it, does one short job and closes it."""

    path: Path
    wait_seconds: float = LOCK_WAIT_SECONDS

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._held(), self._transaction() as db:
            yield db

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A transaction that cannot write. Its variable `stamp` tells whether an earlier one saw the same data."""
        with self._held(), self._transaction("READ ONLY") as db:
            db.execute("SET VARIABLE stamp = ?", [str(self._stamp())])
            yield db

    @contextmanager
    def erasing(self) -> Iterator[Connection]:
        """A transaction whose deleted data leaves no byte behind. If it is killed, the next use sees to that."""
        with self._held():
            self._must_rewrite.touch()
            with self._transaction() as db:
                yield db
            self._rewrite()

    @contextmanager
    def _transaction(self, mode: str = "") -> Iterator[Connection]:
        with self._open() as db:
            migrate(db, self.path)
            db.execute(f"BEGIN {mode}")
            yield db
            db.commit()

    @property
    def is_read_only(self) -> bool:
        return not os.access(self.path.parent, os.W_OK) and self.path.parent.exists()

    @property
    def _must_rewrite(self) -> Path:
        return self.path.with_suffix(".erasing")

    def stamp(self) -> list[tuple[int, int]]:
        """The same until something is written."""
        with self._held():
            return self._stamp()

    def _stamp(self) -> list[tuple[int, int]]:
        files = [path.stat() for path in (self.path, Path(f"{self.path}.wal")) if path.exists()]
        return [(file.st_mtime_ns, file.st_size) for file in files]

    def _rewrite(self) -> None:
        """Copies it to a new file, since DuckDB leaves deleted data in the old one's free blocks."""
        copy = self.path.with_suffix(".copy")
        for stale in (copy, Path(f"{copy}.wal")):
            stale.unlink(missing_ok=True)
        with self._open() as db:
            db.execute("CHECKPOINT")
            attach(db, copy, "fresh")
            db.execute("COPY FROM DATABASE warehouse TO fresh; DETACH fresh")
        copy.chmod(0o600)
        copy.replace(self.path)
        self._must_rewrite.unlink(missing_ok=True)

    @contextmanager
    def _held(self) -> Iterator[None]:
        try:
            lock = FileLock(self.path.with_suffix(".lock"), timeout=self.wait_seconds)
            with nullcontext() if (is_read_only := self.is_read_only) else lock:
                if not is_read_only and (self._must_rewrite.exists() or self.path.with_suffix(".copy").exists()):
                    self._rewrite()
                yield
        except Timeout:
            raise SecondchairError(
                f"{self.path} has been busy for {self.wait_seconds:g} s. End the other secondchair command."
            ) from None
        except RuntimeError as error:
            if str(error) != "Query interrupted":  # DuckDB's stand-in for whatever a signal's handler raised
                raise
            raise KeyboardInterrupt from None
        except (duckdb.InvalidInputException, PermissionError) as error:
            if not self.is_read_only and str(cache := self.path.with_name(CACHE_FOLDER)) in str(error):
                raise SecondchairError(f"{cache} cannot be used. Delete that folder, which loses nothing.") from None
            if not (self.is_read_only and ("read-only" in str(error) or isinstance(error, PermissionError))):
                raise
            raise SecondchairError(
                f"{self.path.parent} is read-only, and this must write there. Run it as its owner, or on a copy."
            ) from None
        except duckdb.OutOfMemoryException:
            raise SecondchairError(
                f"There was not enough memory to work on {self.path}. What was stored before is untouched. "
                "Close other programs, or import fewer files at a time."
            ) from None
        except (
            duckdb.IOException,
            duckdb.SerializationException,
            duckdb.TransactionException,
            duckdb.FatalException,
        ) as error:
            raise SecondchairError(
                f"{self.path} cannot be used: {error}\nWhat was stored before is untouched. Close any other "
                "program that has the file open, check that the disk has room, and run the command again."
            ) from None

    @contextmanager
    def _open(self) -> Iterator[Connection]:
        with ExitStack() as stack:
            db = self._when_free(lambda: stack.enter_context(opened(self.path, read_only=self.is_read_only)))
            if not self.is_read_only:
                self.path.chmod(0o600)
            yield db

    def _when_free(self, open_file: Callable[[], Connection]) -> Connection:
        """Waits a little for a program that does not take our lock, such as an analyst's shell."""
        deadline = time.monotonic() + min(OUTSIDER_WAIT_SECONDS, self.wait_seconds)
        while True:
            try:
                return open_file()
            except duckdb.IOException as error:
                if "lock" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
            except duckdb.ResourceInUseException:
                raise SecondchairError(
                    f"This process has {self.path} open already. Close that connection first."
                ) from None


def first(db: Connection, query: str, *parameters: object) -> tuple[Any, ...] | None:
    """The first row, if any. `fetchone` would leave the connection busy."""
    return next(iter(db.execute(query, parameters).fetchall()), None)


def one(db: Connection, query: str, *parameters: object) -> Any:
    """The first value of the first row, or None."""
    row = first(db, query, *parameters)
    return row[0] if row else None


def register(db: Connection, name: str, frame: pd.DataFrame) -> None:

    db.register(name, pa.Table.from_pandas(frame, preserve_index=False))


def naive(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)


def now() -> datetime:
    return naive(datetime.now(UTC))


def today() -> datetime:
    """Its start, in UTC."""
    return now().replace(hour=0, minute=0, second=0, microsecond=0)

"""Opens the file on a DuckDB instance that this process keeps, since starting one takes ten times as long."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb

STORAGE = "v1.4.0"
"""The older format keeps the file open to DuckDB 1.4 clients."""
SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


def _new_instance(path: Path) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config=SETTINGS | {"temp_directory": f"{path}.tmp"})


_kept_instance = lru_cache(maxsize=1)(_new_instance)
os.register_at_fork(before=_kept_instance.cache_clear)  # its threads would not exist in the child


def literal(text: str | Path) -> str:
    """For the places where SQL takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def attach(db: duckdb.DuckDBPyConnection, path: Path, name: str, *, read_only: bool = False) -> None:
    options = "READ_ONLY" if read_only else f"STORAGE_VERSION '{STORAGE}'"
    db.execute(f"ATTACH {literal(path)} AS {name} (TYPE duckdb, {options})")


@contextmanager
def opened(path: Path, *, read_only: bool) -> Iterator[duckdb.DuckDBPyConnection]:
    """The file is let go on leaving. Unless it is read-only, only one thread at a time may call this."""
    instance = (_new_instance if read_only else _kept_instance)(path)
    try:
        attach(instance, path, "warehouse", read_only=read_only)
        with closing(instance.cursor()) as db:
            db.execute("USE warehouse; SET enable_progress_bar = false")
            try:
                yield db
            except BaseException:
                db.interrupt()  # after a signal a query runs on, and closing would wait for it
                raise
        instance.execute("DETACH warehouse; RESET memory_limit; RESET disabled_optimizers")
    except BaseException:
        _kept_instance.cache_clear()  # it may be in any state
        instance.close()
        raise

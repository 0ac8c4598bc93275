"""SQLite writes its files from C, where no audit hook sees it. A database outside scratch may be read only."""

import os
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from secondchair.agents.sandbox.access import block
from secondchair.agents.sandbox.file_guard import REMEDY, FileGuard

READING = {
    sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT, sqlite3.SQLITE_DETACH,
}  # fmt: skip
WRITING_PRAGMAS = {"optimize", "incremental_vacuum", "wal_checkpoint", "writable_schema"}
STORED_PRAGMAS = {"user_version", "application_id", "schema_version", "journal_mode", "auto_vacuum", "page_size"}


class SqliteGuard:
    def __init__(self, files: FileGuard) -> None:
        self._files, self._connect = files, sqlite3.connect
        self._here = threading.local()

    @property
    def checks(self) -> dict[str, Callable[[str, tuple[Any, ...]], None]]:
        return {"sqlite3.connect": self._opening}

    def connect(self, database: Any, *arguments: Any, **options: Any) -> Any:
        """Takes the place of `sqlite3.connect`."""
        self._here.watching = True
        try:
            connection = self._connect(database, *arguments, **options)
        finally:
            self._here.watching = False
        file = self._protected(database)

        def authorize(action: int, first: str | None, second: str | None, schema: str | None, _: object) -> int:
            target = self._protected(first or "") if action == sqlite3.SQLITE_ATTACH else file
            if action == sqlite3.SQLITE_ATTACH and first is None:
                target = "a database named in a parameter"
            elif action == sqlite3.SQLITE_PRAGMA:
                name = (first or "").lower()
                target = file if name in WRITING_PRAGMAS or (second and name in STORED_PRAGMAS) else None
            if target is None or action in READING or schema == "temp":
                return sqlite3.SQLITE_OK
            block(f"change the SQLite database {target}", REMEDY)
            return sqlite3.SQLITE_DENY

        connection.set_authorizer(authorize)
        return connection

    def _opening(self, event: str, arguments: tuple[Any, ...]) -> None:
        file = self._protected(arguments[0])
        if file and not (getattr(self._here, "watching", False) and Path(file).is_file()):
            raise block(f"open the SQLite database {file} for writing", REMEDY)

    def _protected(self, database: Any) -> str | None:
        name = os.fsdecode(database)
        if name.startswith("file:"):
            name = "" if "mode=memory" in urlsplit(name).query else unquote(urlsplit(name).path)
        real = os.path.realpath(name)
        return None if name in ("", ":memory:") or self._files.may_write(real) else real

"""Append-only files of JSON lines: the permit's log, and production's route log."""

import errno
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

LogEntry = dict[str, Any]
FOR_THE_GROUP = 0o660
"""So that production and the scheduler can be two users of one group."""


def append(path: Path, entry: LogEntry, *, durable: bool = True) -> None:
    # Each entry also starts a line, so that one cut short by a crash cannot spoil the next.
    # It is one write, which the system keeps whole among those of other threads.
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, FOR_THE_GROUP)) as file:
        if file.write(line := f"\n{json.dumps(entry)}\n".encode()) < len(line):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
        if durable:
            os.fsync(file.fileno())


def read(path: Path, start: int = 0) -> Iterator[tuple[int, LogEntry | None]]:
    """Each whole line from a byte offset, with the offset after it. None stands for a damaged one."""
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            if not line.endswith(b"\n"):  # still being written
                return
            start += len(line)
            if line.strip():
                try:
                    entry = json.loads(line)
                except ValueError:
                    entry = None
                yield start, entry if isinstance(entry, dict) else None


def blank(path: Path, is_unwanted: Callable[[LogEntry], bool]) -> None:
    """Overwrites entries with spaces where they stand, which disturbs neither a writer nor a reader's offset."""
    ends = [end for end, entry in read(path) if entry and is_unwanted(entry)]
    if ends:
        content = path.read_bytes()
        with path.open("r+b") as file:
            for end in ends:
                start = file.seek(content.rfind(b"\n", 0, end - 1) + 1)
                file.write(b" " * (end - 1 - start))

"""Append-only files of JSON lines: the permit's log, and production's route log."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from secondchair.gate.permit import now

LogEntry = dict[str, Any]
FOR_THE_GROUP = 0o660
"""So that production and the scheduler can be two users of one group."""


def append(path: Path, entry: LogEntry, *, durable: bool = True) -> None:
    # Each entry also starts a line, so that one cut short by a crash cannot spoil the next.
    with open(path, "ab", opener=lambda name, flags: os.open(name, flags, FOR_THE_GROUP)) as file:
        file.write(f"\n{json.dumps({'at': now().isoformat()} | entry)}\n".encode())
        file.flush()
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

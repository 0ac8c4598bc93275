"""Lets one backtest of a project run at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from secondchair.backtest.progress import Progress


@contextmanager
def only_backtest(path: Path, progress: Progress) -> Iterator[None]:
    """A second backtest waits for the first, and then finds its tickets done."""
    if is_backtest_running(path):
        progress.note("Another backtest of this project is running. Waiting for it to end.")
    with FileLock(path):
        yield


def is_backtest_running(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True

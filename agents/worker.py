"""A worker process, as its parent sees it: `start` once, then `exchange` again and again.

Both are plain functions of picklable values, so any executor that keeps to one process can run them.
Importing this module does not import AutoGen.
"""

import asyncio
import contextlib
import gc
import logging
import os
import resource
import shutil
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from secondchair.agents.pacing import Tally
from secondchair.blueprint import Blueprint
from secondchair.blueprint.recipe import Findings
from secondchair.records import Precedent, Replay, Ticket

if TYPE_CHECKING:
    from secondchair.agents.host import Host

T = TypeVar("T")

ENVIRONMENT = {
    "AUTOGEN_DISABLE_RUNTIME_TRACING": "true",
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",  # or loky swaps a worker that has grown for one that has built no team
    # Workers share the cores between them.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
MOST_FILES = 65_536
SLOW_TO_LOAD = {"precedent": "secondchair.agents.precedent_team", "http": "secondchair.agents.posting"}


@dataclass(frozen=True)
class Budget:
    amount: float
    in_tokens: bool
    """Or else in US dollars."""


@dataclass(frozen=True, kw_only=True)
class Assignment:
    blueprint: Blueprint
    precedents: Sequence[Precedent] = ()
    histories: Mapping[str, Any] = field(default_factory=dict)
    """An Arrow table for each as_of tool."""
    hidden: Sequence[Path] = ()
    """Files and folders that hold human decisions."""
    history_files: Sequence[Path] = ()
    live: bool = False
    """For production: lookups really run, and a dead endpoint fails tickets without halting."""
    slots: int = 1
    """How many tickets it runs at once."""
    requests_per_second: float | None = None
    budget: Budget | None = None
    """Like the slots, these two are this worker's own part."""


@dataclass(frozen=True, slots=True)
class Job:
    number: int
    ticket: Ticket
    cache: Sequence[str] = ()
    """The answers of its earlier replays."""


@dataclass(frozen=True)
class Delivery:
    jobs: Sequence[Job]
    shares: Mapping[str, float]
    """The requests a second that this worker may now send to each endpoint."""


@dataclass
class Returns:
    replays: dict[int, Replay] = field(default_factory=dict)
    """By job number."""
    doubtful: set[int] = field(default_factory=set)
    """Jobs that timed out while something blocked the loop, which may not have been they."""
    out_of_money: bool = False
    """It has finished all that its budget allows."""
    halt: str | None = None
    """Why the whole run must stop."""
    files: dict[str, str] = field(default_factory=dict)
    """The hash of each of the team's files that is newly read, or was touched."""
    findings: Findings | None = None
    tallies: dict[str, Tally] = field(default_factory=dict)
    """By endpoint."""


_loop: asyncio.AbstractEventLoop
_host: Host


def become_worker(parent: int, scratch: str) -> None:
    """Prepares a local process: it is silent, leaves Ctrl-C to its parent, and exits when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    silence = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(silence, stream.fileno())
    warnings.simplefilter("ignore")
    logging.disable()
    with contextlib.suppress(ValueError, OSError):  # each ticket in flight holds connections
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, MOST_FILES), most))
    tempfile.tempdir = os.environ["TMPDIR"] = scratch

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def warm_up(kind: str) -> Returns:
    """Loads what a team of this kind is likely to need. None of the user's code runs."""
    gc.disable()
    import_module("secondchair.agents.host")
    import_module(SLOW_TO_LOAD.get(kind, "secondchair.agents.internals.direct"))
    return Returns()


def start(assignment: Assignment) -> Returns:
    global _loop, _host
    gc.disable()
    from secondchair.agents.host import Host

    _loop, _host = asyncio.new_event_loop(), Host(assignment)
    threading.Thread(target=_loop.run_forever, daemon=True).start()
    returns = _on_loop(_host.start())
    # AutoGen makes many short-lived objects. Left alone, the collector keeps rescanning the libraries.
    # Yet it must soon reach a finished ticket's team, since that closes the connections of its clients and tools.
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000, 2, 2)
    gc.enable()
    return returns


def exchange(delivery: Delivery) -> Returns:
    """It answers from the team's own loop, so silence means that a ticket has blocked it."""
    return _on_loop(_host.exchange(delivery))


def _on_loop[T](work: Coroutine[Any, Any, T]) -> T:
    return asyncio.run_coroutine_threadsafe(work, _loop).result()

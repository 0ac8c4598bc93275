"""A worker process, as its parent sees it: `start` once, then `exchange` again and again.

Both are plain functions of picklable values, so any executor that keeps to one process can run them.
Importing this module does not import AutoGen.
"""

import asyncio
import gc
import logging
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from secondchair.blueprint import Blueprint
from secondchair.records import Precedent, Replay, Ticket

if TYPE_CHECKING:
    from secondchair.agents.host import Host

T = TypeVar("T")

ENVIRONMENT = {
    "AUTOGEN_DISABLE_RUNTIME_TRACING": "true",
    # Workers share the cores between them.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(frozen=True, kw_only=True)
class Assignment:
    blueprint: Blueprint
    precedents: Sequence[Precedent] = ()
    slots: int = 1
    """How many tickets it runs at once."""


@dataclass
class Returns:
    replays: list[Replay] = field(default_factory=list)
    halt: str | None = None
    """Why the whole run must stop."""


_loop: asyncio.AbstractEventLoop
_host: "Host"


def become_worker(parent: int) -> None:
    """Prepares a local process: it is silent, leaves Ctrl-C to its parent, and exits when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    silence = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(silence, stream.fileno())
    warnings.simplefilter("ignore")
    logging.disable()

    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def start(assignment: Assignment) -> Returns:
    global _loop, _host
    gc.disable()

    async def build() -> "Host":
        from secondchair.agents.host import Host

        return Host(assignment)

    _loop = asyncio.new_event_loop()
    threading.Thread(target=_loop.run_forever, daemon=True).start()
    _host = _on_loop(build())
    # AutoGen makes many short-lived objects. Left alone, the collector keeps rescanning the libraries.
    gc.collect()
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)
    gc.enable()
    return Returns()


def exchange(tickets: Sequence[Ticket]) -> Returns:
    """It answers from the team's own loop, so silence means that a ticket has blocked it."""
    return _on_loop(_host.exchange(tickets))


def _on_loop(work: Coroutine[Any, Any, T]) -> T:
    return asyncio.run_coroutine_threadsafe(work, _loop).result()

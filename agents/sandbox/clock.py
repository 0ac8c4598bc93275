"""No hindsight from the clock: the team's own code sees a ticket's arrival as now.

Only `date.today`, `datetime.today`, `datetime.now` and `datetime.utcnow` change, and only when the team's own code
calls them. Libraries, timeouts and TLS keep the real clock.
"""

import ctypes
import gc
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo
from types import FrameType
from zoneinfo import ZoneInfo

from secondchair.agents.runtime.context import CURRENT_RUN
from secondchair.agents.sandbox.access import is_library

STILL_READS = 20
"""The clock stands still for so many reads, so that prompts repeat. Then it runs, so that a wait on it can end."""
INSPECTED_AT = datetime(2001, 2, 3, 12, tzinfo=UTC)
"""What a team sees while it is inspected. Versions hash the prompts that are made from it, so it must never change."""


@dataclass
class Inspection:
    reads: int = 0


_INSPECTION: ContextVar[Inspection | None] = ContextVar("inspection", default=None)


@contextmanager
def inspecting() -> Iterator[Inspection]:
    """A prompt that holds today's date then gives the same version on every day."""
    with _INSPECTION.set(inspection := Inspection()):
        yield inspection


def install_clock(time_zone: str, own_packages: Collection[str]) -> None:
    zone = ZoneInfo(time_zone)
    real_today, real_now = vars(date)["today"], vars(datetime)["now"]

    def now(cls: type[datetime], tz: tzinfo | None = None) -> datetime:
        if (moment := _moment(sys._getframe(1), own_packages)) is None:
            return real_now(cls, tz)  # type: ignore[no-any-return]
        local = moment.astimezone(tz or zone)
        return cls.combine(local.date(), local.time(), tz)

    def utcnow(cls: type[datetime]) -> datetime:
        moment = _moment(sys._getframe(1), own_packages) or real_now(datetime, UTC)
        return cls.combine(moment.date(), moment.time())

    def today(cls: type[date]) -> date:
        if (moment := _moment(sys._getframe(1), own_packages)) is None:
            return real_today(cls)  # type: ignore[no-any-return]
        local = moment.astimezone(zone)
        return cls.combine(local.date(), local.time()) if issubclass(cls, datetime) else cls(*local.timetuple()[:3])

    _replace(date, today)
    _replace(datetime, now)
    _replace(datetime, utcnow)


def _moment(caller: FrameType, own_packages: Collection[str]) -> datetime | None:
    """None for the real clock: in a library, for a live ticket, and for one with no date."""
    while caller.f_code.co_filename.startswith("<") and caller.f_back:  # such as a dataclass's generated __init__
        caller = caller.f_back
    package = caller.f_globals.get("__name__", "").partition(".")[0]
    if is_library(caller.f_code.co_filename) and package not in own_packages:
        return None
    if (run := CURRENT_RUN.get(None)) is None:
        if (inspection := _INSPECTION.get()) is None:
            return None
        inspection.reads += 1
        return INSPECTED_AT + timedelta(milliseconds=max(0, inspection.reads - 10 * STILL_READS))
    if run.ticket.dated is None:
        return None
    run.clock_reads += 1
    passed = time.monotonic() - run.started if run.clock_reads > STILL_READS else 0
    return run.ticket.dated.replace(tzinfo=UTC) + timedelta(seconds=passed)


def _replace(kind: type, method: Callable[..., object]) -> None:
    """On the built-in type itself. A subclass put in its place would break `isinstance` and tools' schemas."""
    gc.get_referents(vars(kind))[0][method.__name__] = classmethod(method)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))

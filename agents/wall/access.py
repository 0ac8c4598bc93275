"""What the code that is running just now may reach, and what happens when it reaches for more."""

import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from secondchair.agents.internals.members import speaker
from secondchair.agents.trace import CURRENT
from secondchair.config.tools import Address

_PACKAGES = [Path(__file__).parents[1], *map(Path, sys.modules["secondchair"].__path__)]
OWN_FOLDERS = tuple(f"{spelling}/" for folder in _PACKAGES for spelling in (folder, folder.resolve()))
STANDARD_LIBRARY = sysconfig.get_path("stdlib")
DECLARE = 'Make it a tool, and declare that in secondchair.toml with mode = "action".'


@dataclass(frozen=True, kw_only=True)
class Access:
    hosts: frozenset[Address] = frozenset()
    tool: str | None = None
    """The read tool that is running."""
    building: bool = False


class Blocked(PermissionError):
    """Raised in place of a side effect."""


DECIDING = Access()
ACCESS: ContextVar[Access] = ContextVar("access", default=DECIDING)
STRAYS: list[str] = []
"""Effects blocked outside any running ticket: at import, or in a thread that outlived one."""


@contextmanager
def granted(access: Access) -> Iterator[None]:
    entry = ACCESS.set(access)
    try:
        yield
    finally:
        ACCESS.reset(entry)


def refuse(message: str) -> Blocked:
    """Records the attempt first, since the team may well catch the exception."""
    trace = CURRENT.get(None)
    if trace is None or trace.closed:
        STRAYS.append(message)
    else:
        trace.block(speaker(), message)
    return Blocked(message)


def block(attempt: str, remedy: str = DECLARE) -> Blocked:
    """`attempt` completes "it tried to"."""
    place = ""
    for frame, line in traceback.walk_stack(sys._getframe()):
        file, name = frame.f_code.co_filename, frame.f_code.co_name
        if not is_library(file) and not file.startswith("<frozen"):
            place = f" ({Path(file).name}, line {line}, in {name})"
            break
        if name == "<module>" and "-packages" in file:
            return Blocked(attempt)  # a library feeling out the machine as it loads is not the team acting
    if tool := ACCESS.get().tool:
        remedy = f'If it acts, set mode = "action" under [tools.{tool}].' + f" {remedy}" * (remedy != DECLARE)
        return refuse(f"The read tool {tool} tried to {attempt}{place}. {remedy}")
    return refuse(f"The team tried to {attempt}{place}. {remedy}")


def is_library(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file or file.startswith((STANDARD_LIBRARY, *OWN_FOLDERS))

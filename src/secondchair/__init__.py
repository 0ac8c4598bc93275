"""Secondchair: which decisions may this agent team make on its own?"""

from importlib import import_module
from typing import TYPE_CHECKING

from secondchair.errors import ConfigError, SecondchairError

if TYPE_CHECKING:
    from secondchair.live import Live
    from secondchair.project import Project
    from secondchair.rollout.gate import Gate

__all__ = ["ConfigError", "Gate", "Live", "Project", "SecondchairError"]
_HOMES = {"Gate": "rollout.gate", "Live": "live", "Project": "project"}


def __getattr__(name: str) -> object:
    # Loaded on first use, so that production's Gate, a worker or `--help` never imports the warehouse.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)

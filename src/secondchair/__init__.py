"""Secondchair: which decisions may this agent team make on its own?"""

from typing import TYPE_CHECKING

from secondchair.errors import ConfigError, SecondchairError

if TYPE_CHECKING:
    from secondchair.project import Project

__all__ = ["ConfigError", "Project", "SecondchairError"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a worker or `--help` never imports the warehouse.
    if name == "Project":
        from secondchair.project import Project

        return Project
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

"""Secondchair: which decisions may this agent team make on its own?"""

from secondchair.errors import ConfigError, SecondchairError

# Lazy, so that production's Gate, a worker or `--help` never imports the warehouse.
lazy from secondchair.gate.client import Gate
lazy from secondchair.project import Project
lazy from secondchair.rollout.live import Live

__all__ = ["ConfigError", "Gate", "Live", "Project", "SecondchairError"]

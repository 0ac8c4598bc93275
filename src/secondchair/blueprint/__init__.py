"""All that makes a team what it is. A worker builds the team from this, and the version hashes it."""

from secondchair.blueprint.blueprint import Blueprint

__all__ = ["Blueprint"]

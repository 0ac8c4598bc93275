"""Turns a team's `factory` setting into an AutoGen team or a function of the ticket."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

from secondchair.agents.adapters.autogen.components import Components, find_components
from secondchair.agents.adapters.autogen.user_teams import AutoGenTeam, as_team, saved_component
from secondchair.agents.adapters.python.function import TicketFunction, takes_a_ticket
from secondchair.agents.sandbox.access import Access, granted
from secondchair.agents.tools.functions import load
from secondchair.encoding import decode
from secondchair.errors import ConfigError
from secondchair.versions.spec import TeamSpec


class Factory:
    def __init__(self, spec: TeamSpec, path: str, before_import: Callable[[], object] = bool) -> None:
        self.key = f"teams.{spec.name}.factory"
        self.reimported: list[str] = []
        """The modules to import anew for each ticket, where they keep agents or the date at their top level."""
        self._folder, self._path, self._before_import = spec.folder, path, before_import
        self._named = self._load()

    async def build(self) -> AutoGenTeam | TicketFunction:
        with granted(Access(building=True)):
            for module in self.reimported:
                sys.modules.pop(module, None)
            built = self._load() if self.reimported else self._named
            if callable(built) and not takes_a_ticket(built):
                built = await built if inspect.isawaitable(built := built()) else built
        if team := as_team(built):
            return team
        if callable(built) and takes_a_ticket(built):
            return TicketFunction(built)
        raise ConfigError(
            f"{self.key} gave a {type(built).__name__}. It must give a team, an agent or a function of the ticket."
        )

    async def build_components(self) -> Components:
        built = await self.build()
        return find_components(built.function if isinstance(built, TicketFunction) else built)

    def _load(self) -> Any:
        self._before_import()
        if not self._path.endswith(".json"):
            return load(self._path, self.key)
        try:
            return saved_component(decode((self._folder / self._path).read_bytes()))
        except (OSError, ValueError) as error:
            raise ConfigError(f'{self.key}: "{self._path}" is not a JSON file that can be read: {error}') from None

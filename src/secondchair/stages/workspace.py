"""A project folder: its config, and the state beside it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from filelock import FileLock

from secondchair.blueprint import Blueprint
from secondchair.blueprint.recipe import Findings, file_hash, recipe
from secondchair.config import CONFIG_NAME, Config, load_config
from secondchair.config.decisions import Decisions
from secondchair.config.tickets import DecisionSettings
from secondchair.config.tools import AsOfTool
from secondchair.errors import SecondchairError
from secondchair.stages.permits import PermitFile
from secondchair.text import digest
from secondchair.warehouse import imports, versions
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.warehouse.versions import Version

STATE_FOLDER = ".secondchair"
WAREHOUSE = "warehouse.duckdb"


@dataclass(frozen=True)
class Workspace:
    config_path: Path
    config: Config
    elsewhere: Path | None = None
    """A stand-in for the state folder."""

    @classmethod
    def load(cls, path: str | Path, *, only_rollout: bool = False) -> Self:
        given = Path(path).expanduser()
        file = given / CONFIG_NAME if given.is_dir() else given
        return cls(file.absolute(), load_config(file, only_rollout=only_rollout))

    @property
    def folder(self) -> Path:
        return self.config_path.parent

    @property
    def state(self) -> Path:
        """It holds ticket text, so it is private to its owner and kept out of git."""
        state = self.elsewhere or self.folder / STATE_FOLDER
        if not state.is_dir():
            try:
                state.mkdir(mode=0o700, exist_ok=True)
                (state / ".gitignore").write_text("*\n")
            except OSError as error:
                raise SecondchairError(f"{state} cannot be made: {error.strerror}. Use a writable folder.") from None
        return state

    @property
    def permit_file(self) -> PermitFile:
        return PermitFile(self._place(self.config.rollout.permit))

    @property
    def route_log(self) -> Path:
        return self._place(self.config.rollout.route_log)

    @property
    def backtest_lock(self) -> FileLock:
        return FileLock(self.state / "backtest.lock")

    def _place(self, setting: str) -> Path:
        path = Path(setting).expanduser()
        in_state = path.parts[0] == STATE_FOLDER and not (self.folder / STATE_FOLDER).exists()
        return self.state.joinpath(*path.parts[1:]) if in_state else self.folder / path

    @contextmanager
    def anywhere(self) -> Iterator[Workspace]:
        """Itself, or on a machine that lacks the warehouse, a stand-in that knows what the permit knows."""
        if os.access(self.folder / STATE_FOLDER / WAREHOUSE, os.W_OK):
            yield self
            return
        with tempfile.TemporaryDirectory(prefix="secondchair-") as folder:
            stand_in = replace(self, elsewhere=Path(folder))
            if permit := self.permit_file.read():
                with stand_in.transaction() as db:
                    imports.pin_decisions(db, self.config.tickets.decision, list(permit.identity.decisions))
                    versions.assume(db, permit)
            yield stand_in

    @property
    def warehouse(self) -> Warehouse:
        return Warehouse(self.state / WAREHOUSE)

    def transaction(self) -> AbstractContextManager[Connection]:
        return self.warehouse.transaction()

    def decisions(self, db: Connection) -> Decisions:
        found = imports.found_decisions(db, self.config.tickets.decision)
        return Decisions(self.config.decisions or dict.fromkeys(found, DecisionSettings()))

    def blueprint(self, db: Connection, name: str | None) -> Blueprint:
        return Blueprint.of(self.config, self.folder, self.config.team_name(name), self.decisions(db))

    def team(self, db: Connection, name: str | None) -> tuple[Blueprint, Version]:
        """The team as the config and its files now have it."""
        blueprint = self.blueprint(db, name)
        findings = Findings(**versions.findings(db, digest(recipe(blueprint))))
        made = recipe(blueprint, findings)
        files = {path: made[f"the file {name}"] for name, path in findings.files.items()}
        draft = Version(id="", team=blueprint.name, recipe=made, learn_from=blueprint.learn_from, files=files)
        return blueprint, versions.identify(db, draft, lambda path: file_hash(self.folder / path))

    @property
    def history_tools(self) -> dict[str, AsOfTool]:
        return {name: tool for name, tool in self.config.tools.items() if isinstance(tool, AsOfTool)}

    def mapping(self) -> dict[str, object]:
        """The settings that turn a row into a ticket."""
        settings = self.config.tickets.model_dump(exclude_defaults=True, exclude={"files", "sql", "accept_leaks"})
        return settings | {"decisions": {name: d.aliases for name, d in self.config.decisions.items()}}

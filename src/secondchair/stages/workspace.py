"""A project folder: its config, and the state beside it."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from secondchair.blueprint import Blueprint
from secondchair.blueprint.recipe import Findings, file_hash, recipe
from secondchair.config import CONFIG_NAME, Config, load_config
from secondchair.config.decisions import Decisions
from secondchair.config.tickets import DecisionSettings
from secondchair.config.tools import AsOfTool
from secondchair.errors import SecondchairError
from secondchair.text import digest
from secondchair.warehouse import imports, versions
from secondchair.warehouse.connection import Connection, Warehouse
from secondchair.warehouse.versions import Version

STATE_FOLDER = ".secondchair"


@dataclass(frozen=True)
class Workspace:
    config_path: Path
    config: Config

    @classmethod
    def load(cls, path: str | Path) -> Self:
        given = Path(path).expanduser()
        file = given / CONFIG_NAME if given.is_dir() else given
        return cls(file.absolute(), load_config(file))

    @property
    def folder(self) -> Path:
        return self.config_path.parent

    @property
    def state(self) -> Path:
        """It holds ticket text, so it is private to its owner and kept out of git."""
        state = self.folder / STATE_FOLDER
        if not state.is_dir():
            try:
                state.mkdir(mode=0o700, exist_ok=True)
                (state / ".gitignore").write_text("*\n")
            except OSError as error:
                raise SecondchairError(f"{state} cannot be made: {error.strerror}. Use a writable folder.") from None
        return state

    def transaction(self) -> AbstractContextManager[Connection]:
        return Warehouse(self.state / "warehouse.duckdb").transaction()

    def decisions(self, db: Connection) -> Decisions:
        found = imports.found_decisions(db, self.config.tickets.decision)
        return Decisions(self.config.decisions or dict.fromkeys(found, DecisionSettings()))

    def team(self, db: Connection, name: str | None) -> tuple[Blueprint, Version]:
        """The team as the config and its files now have it."""
        blueprint = Blueprint.of(self.config, self.folder, self.config.team_name(name), self.decisions(db))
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
        settings = self.config.tickets.model_dump(exclude_defaults=True, exclude={"files", "accept_leaks"})
        return settings | {"decisions": {name: d.aliases for name, d in self.config.decisions.items()}}

"""One team, with the settings that it depends on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.config.models import ModelSettings
from secondchair.config.schema import ReplaySettings
from secondchair.config.teams import ChatTeam, HttpTeam, PrecedentTeam, PythonTeam, TeamSettings
from secondchair.config.tickets import TicketSettings
from secondchair.config.tools import ActionTool, ToolSettings
from secondchair.errors import ConfigError
from secondchair.text import decode


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    name: str
    folder: Path
    team: TeamSettings
    models: dict[str, ModelSettings]
    tools: dict[str, ToolSettings]
    policies: dict[str, str]
    """The text of each policy file."""
    decisions: Decisions
    tickets: TicketSettings
    replay: ReplaySettings

    @classmethod
    def of(cls, config: Config, folder: Path, name: str, decisions: Decisions) -> Self:
        team = config.teams[name]
        # What a user's own team will reach for cannot be known, so all that is declared is its.
        models, tools = (config.models, config.tools) if isinstance(team, PythonTeam) else ({}, {})
        policies = {}
        if isinstance(team, ChatTeam):
            models = {model: config.models[model] for model in team.models}
            tools = {tool: config.tools[tool] for agent in team.members for tool in agent.tools}
            policies = {file: _policy(folder, file, name) for agent in team.members for file in agent.policies}
        for tool_name, tool in tools.items():
            if isinstance(tool, ActionTool) and tool.decision and decisions:
                decisions.require(tool.decision, f"tools.{tool_name}.decision")
        return cls(
            name=name,
            folder=folder,
            team=team,
            models=models,
            tools=tools,
            policies=policies,
            decisions=decisions,
            tickets=config.tickets,
            replay=config.replay,
        )

    @property
    def learn_from(self) -> float:
        return self.team.learn_from if isinstance(self.team, PrecedentTeam) else 0.0

    @property
    def actions(self) -> dict[str, ActionTool]:
        return {name: tool for name, tool in self.tools.items() if isinstance(tool, ActionTool)}

    @property
    def entry_points(self) -> list[str]:
        """The user's own code that it runs. A team with any is inspected first, and runs behind the wall."""
        functions = [tool.function for tool in self.tools.values() if tool.function]
        return [self.team.factory, *functions] if isinstance(self.team, PythonTeam) else functions

    @property
    def key_variables(self) -> list[str]:
        own = self.team.api_key_env if isinstance(self.team, HttpTeam) else None
        return [name for name in (own, *(model.key_variable for model in self.models.values())) if name]


def _policy(folder: Path, file: str, team: str) -> str:
    try:
        return decode((folder / file).read_bytes()).strip()
    except OSError, UnicodeDecodeError:
        raise ConfigError(
            f'teams.{team}: the policy "{file}" is not a text file in {folder}. Correct its path.'
        ) from None

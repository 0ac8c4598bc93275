"""One team, with the settings that it depends on."""

from dataclasses import dataclass
from typing import Any, Self

from secondchair.blueprint.briefing import system_message
from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.config.models import ModelSettings
from secondchair.config.schema import ReplaySettings
from secondchair.config.teams import ChatTeam, PrecedentTeam, TeamSettings
from secondchair.config.tickets import TicketSettings

PRECEDENT_METHOD = 1
"""Raised whenever the precedent team would decide differently, which makes it a new version."""


@dataclass(frozen=True, kw_only=True)
class Blueprint:
    name: str
    team: TeamSettings
    models: dict[str, ModelSettings]
    decisions: Decisions
    tickets: TicketSettings
    replay: ReplaySettings

    @classmethod
    def of(cls, config: Config, name: str, decisions: Decisions) -> Self:
        team = config.teams[name]
        used = team.models if isinstance(team, ChatTeam) else []
        return cls(
            name=name,
            team=team,
            models={model: config.models[model] for model in used},
            decisions=decisions,
            tickets=config.tickets,
            replay=config.replay,
        )

    @property
    def learn_from(self) -> float:
        return self.team.learn_from if isinstance(self.team, PrecedentTeam) else 0.0

    def recipe(self) -> dict[str, Any]:
        """Everything that can change a decision, under the names that a message would give it.

        Settings at their defaults are left out, so that a new setting changes no existing version.
        """
        tickets, team = self.tickets, self.team
        recipe: dict[str, Any] = {
            "tickets.text": list(tickets.text),
            "tickets.fields": list(tickets.fields),
            "tickets.segment": tickets.segment,
            "the decision list": {name: d.description for name, d in self.decisions.settings.items()},
        }
        own = team.model_dump(mode="json", exclude_defaults=True, exclude={"agents"})
        recipe |= {f"the team's {key}": value for key, value in own.items()}
        for name, model in self.models.items():
            stated = model.model_dump(mode="json", exclude_defaults=True, exclude={"api_key_env"})
            recipe |= {f"models.{name}.{key}": value for key, value in stated.items()}
        if isinstance(team, ChatTeam):
            recipe["the list of agents"] = [agent.name for agent in team.agents]
            for agent in team.agents:
                stated = agent.model_dump(mode="json", exclude_defaults=True, exclude={"name"})
                recipe |= {f"the {key} of {agent.name}": value for key, value in stated.items()}
                recipe[f"the prompt of {agent.name}"] = system_message(agent, team, self.decisions)
        if isinstance(team, PrecedentTeam):
            recipe["the precedent method"] = PRECEDENT_METHOD
            # Precedents are kept out of the score by id, so a change of ids must choose them anew.
            keys = {"id", "decision", "opened_at", "decided_at", "date_order", "time_zone"}
            recipe |= {f"tickets.{key}": value for key, value in tickets.model_dump(include=keys).items()}
        return recipe


def changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """What differs between two recipes. A prompt is named only if nothing that it is made from is."""
    differing = [key for key in dict.fromkeys([*new, *old]) if old.get(key) != new.get(key)]
    return [key for key in differing if not key.startswith("the prompt of")] or differing

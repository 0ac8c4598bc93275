"""Finds the adapter for a team's `kind`."""

from typing import Any

from secondchair.agents.adapters.autogen.adapter import ChatAdapter
from secondchair.agents.adapters.http import HttpAdapter
from secondchair.agents.adapters.interface import Adapter
from secondchair.agents.adapters.precedent.adapter import PrecedentAdapter
from secondchair.agents.adapters.python.adapter import PythonAdapter
from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.config.teams import TeamSettings
from secondchair.versions.manifest import Manifest, settings_manifest
from secondchair.versions.spec import TeamSpec

ADAPTERS: dict[str, type[Adapter[Any]]] = {
    "round_robin": ChatAdapter,
    "selector": ChatAdapter,
    "python": PythonAdapter,
    "http": HttpAdapter,
    "precedent": PrecedentAdapter,
}


def adapter_for(settings: TeamSettings) -> Adapter[Any]:
    return ADAPTERS[settings.kind](settings)


def team_spec(config: Config, name: str, decisions: Decisions) -> TeamSpec:
    settings = config.teams[name]
    common = TeamSpec(
        name=name,
        folder=config.paths.folder,
        settings=settings,
        decisions=decisions,
        tickets=config.tickets,
        replay=config.replay,
        parts=config.parts,
    )
    spec = adapter_for(settings).complete_spec(common, config)
    for tool_name, tool in spec.actions.items():
        if tool.decision and decisions:
            decisions.require(tool.decision, f"tools.{tool_name}.decision")
    return spec


def team_manifest(spec: TeamSpec) -> Manifest:
    """From the config alone. Building a team of the user's own code adds to it."""
    return settings_manifest(spec) | adapter_for(spec.settings).manifest(spec)

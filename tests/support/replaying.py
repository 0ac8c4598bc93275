"""Replays tickets through real AutoGen teams in this process, which is quicker than starting a worker."""

import asyncio

from secondchair.agents.replay import Replayer
from secondchair.agents.teams import build_team
from secondchair.blueprint import Blueprint
from secondchair.config.decisions import Decisions
from secondchair.config.tickets import DecisionSettings
from secondchair.records import Ticket

DECISIONS = Decisions({"approve": DecisionSettings(description="Pay it"), "deny": DecisionSettings()})


def replay(desk, *texts, precedents=()):
    """One after another, on one team."""
    config = desk.project.config
    blueprint = Blueprint.of(config, config.team_name(None), DECISIONS)

    async def run():
        replayer = Replayer(build_team(blueprint, precedents), blueprint)
        return [await replayer.replay(Ticket(str(i), text)) for i, text in enumerate(texts)]

    return asyncio.run(run())

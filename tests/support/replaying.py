"""Replays tickets through real AutoGen teams in this process, which is quicker than starting a worker."""

import asyncio
import sys

import pytest

from secondchair.agents.replay import Replayer
from secondchair.agents.sources import Sources
from secondchair.agents.supplies import Supplies
from secondchair.agents.teams import build_team
from secondchair.agents.worker import Assignment, Job
from secondchair.blueprint import Blueprint
from secondchair.config.decisions import Decisions
from secondchair.config.tickets import DecisionSettings
from secondchair.records import Ticket

DECISIONS = Decisions({"approve": DecisionSettings(description="Pay it"), "deny": DecisionSettings()})


def replay(desk, *tickets, precedents=()):
    """One after another, on one team. There is no second wall here."""
    config = desk.project.config
    blueprint = Blueprint.of(config, desk.folder, config.team_name(None), DECISIONS)

    async def run():
        assignment = Assignment(blueprint=blueprint, precedents=precedents)
        replayer = Replayer(await build_team(assignment, Sources(blueprint)), assignment, Supplies(assignment))
        return [await replayer.replay(Job(0, t if isinstance(t, Ticket) else Ticket("T", t))) for t in tickets]

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(desk.folder)
        try:
            return asyncio.run(run())
        finally:
            for file in desk.folder.glob("*.py"):
                sys.modules.pop(file.stem, None)

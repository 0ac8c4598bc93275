"""Builds any kind of team. From here on a team is only: ticket in, proposal out."""

from collections.abc import Awaitable, Callable

from autogen_core import CancellationToken

from secondchair.agents.shadow import cast_shadow
from secondchair.agents.sources import Sources
from secondchair.agents.toolbox import Toolbox
from secondchair.agents.trace import Trace
from secondchair.agents.worker import Assignment
from secondchair.config.teams import HttpTeam, PrecedentTeam, PythonTeam
from secondchair.records import Proposal

Decide = Callable[[Trace, CancellationToken], Awaitable[Proposal]]


async def build_team(assignment: Assignment, sources: Sources) -> Decide:
    """Each kind is imported only when it is used: scikit-learn and the model libraries are slow to load."""
    blueprint, settings = assignment.blueprint, assignment.blueprint.team
    toolbox = Toolbox(blueprint.tools, assignment.histories, live=assignment.live, masked=blueprint.replay.mask)
    cast_shadow(toolbox)
    if isinstance(settings, PrecedentTeam):
        from secondchair.agents.precedent_team import precedent_team

        return precedent_team(settings, blueprint.decisions, assignment.precedents)
    if isinstance(settings, HttpTeam):
        from secondchair.agents.http_team import Service

        return Service(blueprint, settings)
    if isinstance(settings, PythonTeam):
        from secondchair.agents.own_team import OwnTeam

        team = OwnTeam(blueprint, settings, toolbox, sources)
        await team.inspect()
        return team
    from secondchair.agents.chat_team import chat_team
    from secondchair.agents.declared_tools import shadow_functions

    shadow_functions(toolbox, sources.own_modules)
    return chat_team(blueprint, settings)

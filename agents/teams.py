"""Builds any kind of team. From here on a team is only: ticket in, proposal out."""

from collections.abc import Awaitable, Callable, Sequence

from autogen_core import CancellationToken

from secondchair.agents.trace import Trace
from secondchair.blueprint import Blueprint
from secondchair.config.teams import PrecedentTeam
from secondchair.records import Precedent, Proposal

Decide = Callable[[Trace, CancellationToken], Awaitable[Proposal]]


def build_team(blueprint: Blueprint, precedents: Sequence[Precedent]) -> Decide:
    """Each kind is imported only when it is used: scikit-learn and the model libraries are slow to load."""
    if isinstance(blueprint.team, PrecedentTeam):
        from secondchair.agents.precedent_team import precedent_team

        return precedent_team(blueprint.team, blueprint.decisions, precedents)
    from secondchair.agents.chat_team import chat_team

    return chat_team(blueprint, blueprint.team)

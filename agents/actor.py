"""Carries out the actions of a decision that the permit covers. The only code that runs an action tool."""

import asyncio
import inspect
import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from pydantic import ConfigDict, validate_call

from secondchair.agents.worker import Returns
from secondchair.blueprint import Blueprint
from secondchair.config.teams import PythonTeam
from secondchair.redaction import Redactor

Act = Callable[[dict[str, Any]], Awaitable[Any]]

_runner = asyncio.Runner()
_tools: dict[str, Act] = {}


def carry_out(order: tuple[Blueprint, Sequence[dict[str, Any]]]) -> Returns:
    """Runs in a worker of its own, in which no team ever decides. `halt` says what went wrong."""
    blueprint, calls = order
    failure = _runner.run(_carry_out(blueprint, calls))
    return Returns(halt=failure and Redactor(blueprint.key_variables)(failure))


async def _carry_out(blueprint: Blueprint, calls: Sequence[dict[str, Any]]) -> str | None:
    from secondchair.agents.faults import describe

    if not _tools:
        _tools.update(await _find_tools(blueprint))
    if missing := [call["tool"] for call in calls if call["tool"] not in _tools]:
        return f"Nothing was done: give tools.{missing[0]} a function, so that it can be carried out."
    for done, call in enumerate(calls):
        try:
            await _tools[call["tool"]](call["arguments"])
        except Exception as error:
            return f"The action {call['tool']} failed, after {done} others: {describe(error)}"
    return None


async def _find_tools(blueprint: Blueprint) -> dict[str, Act]:
    from autogen_core import CancellationToken
    from autogen_core.tools import BaseTool

    from secondchair.agents.declared_tools import load
    from secondchair.agents.own_team import OwnTeam
    from secondchair.agents.sources import Sources
    from secondchair.agents.toolbox import Toolbox

    os.chdir(blueprint.folder)
    sys.path.insert(0, str(blueprint.folder))
    found = {
        name: load(tool.function, f"tools.{name}.function") for name, tool in blueprint.tools.items() if tool.function
    }
    if isinstance(blueprint.team, PythonTeam):
        parts = await OwnTeam(blueprint, blueprint.team, Toolbox({}, {}), Sources(blueprint)).build_parts()
        found |= {tool.name: tool for tool in parts.tools}

    async def act(tool: Any, arguments: dict[str, Any]) -> Any:
        if isinstance(tool, BaseTool):
            return await tool.run_json(arguments, CancellationToken())
        result = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(tool)(**arguments)
        return await result if inspect.isawaitable(result) else result

    return {name: partial(act, tool) for name, tool in found.items()}

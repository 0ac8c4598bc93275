"""The config's tools as AutoGen tools."""

import inspect
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from autogen_core import CancellationToken
from autogen_core.tools import BaseTool, FunctionTool
from pydantic import BaseModel, ConfigDict, create_model

from secondchair.agents.adapters.interface import Action
from secondchair.agents.tools.functions import as_action, load_function, without_key
from secondchair.agents.tools.interceptor import IDEMPOTENCY_KEY
from secondchair.config.tools import ActionTool, AsOfTool, ToolSettings
from secondchair.errors import ConfigError

TYPES = {"string": str, "number": float, "integer": int, "boolean": bool}


class DescribedTool(BaseTool[BaseModel, Any]):
    """A tool that is only a name and arguments, since the interceptor answers for it."""

    async def run(self, args: BaseModel, cancellation_token: CancellationToken) -> Any:
        raise LookupError(f"tools.{self.name} has no function to run.")


def declared_tool(name: str, tool: ToolSettings) -> BaseTool[Any, Any]:
    if tool.function:
        function = load_function(name, tool.function)
        if isinstance(function, BaseTool):
            if function.name != name:
                raise ConfigError(f"tools.{name}.function is a tool named {function.name}. Name its table the same.")
            return function
        return FunctionTool(
            without_key(function) if isinstance(tool, ActionTool) else function,
            tool.description or inspect.getdoc(function) or name,
            name,
        )
    arguments: dict[str, Any] = {}
    about = tool.description or name
    if isinstance(tool, AsOfTool):
        arguments[re.sub(r"\W+", "_", tool.argument or tool.key)] = str
        about = tool.description or f"Looks up records by {tool.key}."
    elif isinstance(tool, ActionTool):
        arguments = {argument: TYPES[kind] for argument, kind in tool.arguments.items()}
    return DescribedTool(create_model(name, __config__=ConfigDict(extra="allow"), **arguments), str, name, about)


def as_actions(tools: Mapping[str, Any]) -> dict[str, Action]:
    """Each is an AutoGen tool or a plain function."""

    async def run(tool: BaseTool[Any, Any], arguments: dict[str, Any], key: str) -> Any:
        takes_key = IDEMPOTENCY_KEY in tool.args_type().model_fields
        return await tool.run_json(arguments | {IDEMPOTENCY_KEY: key} if takes_key else arguments, CancellationToken())

    return {name: partial(run, tool) if isinstance(tool, BaseTool) else as_action(tool) for name, tool in tools.items()}

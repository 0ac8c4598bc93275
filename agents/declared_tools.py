"""Tools that the config describes: as AutoGen tools for a config team, and in place of a team's plain functions."""

import functools
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Iterable
from typing import Any

from autogen_core import CancellationToken
from autogen_core.tools import BaseTool, FunctionTool
from pydantic import BaseModel, ConfigDict, create_model

from secondchair.agents.faults import describe
from secondchair.agents.toolbox import Toolbox
from secondchair.config.tools import ActionTool, AsOfTool, ToolSettings
from secondchair.errors import ConfigError

TYPES = {"string": str, "number": float, "integer": int, "boolean": bool}


class Described(BaseTool[BaseModel, Any]):
    """A tool that is only a name and arguments, since the toolbox answers for it."""

    async def run(self, args: BaseModel, cancellation_token: CancellationToken) -> Any:
        raise LookupError(f"tools.{self.name} has no function to run.")


def declared_tool(name: str, tool: ToolSettings) -> BaseTool[Any, Any]:
    if tool.function:
        function = load(tool.function, f"tools.{name}.function")
        if isinstance(function, BaseTool):
            if function.name != name:
                raise ConfigError(f"tools.{name}.function is a tool named {function.name}. Name its table the same.")
            return function
        return FunctionTool(function, tool.description or inspect.getdoc(function) or name, name)
    arguments: dict[str, Any] = {}
    about = tool.description or name
    if isinstance(tool, AsOfTool):
        arguments[re.sub(r"\W+", "_", tool.argument or tool.key)] = str
        about = tool.description or f"Looks up records by {tool.key}."
    elif isinstance(tool, ActionTool):
        arguments = {argument: TYPES[kind] for argument, kind in tool.arguments.items()}
    return Described(create_model(name, __config__=ConfigDict(extra="allow"), **arguments), str, name, about)


def load(path: str, key: str) -> Any:
    try:
        return pkgutil.resolve_name(path)
    except (Exception, SystemExit) as error:
        raise ConfigError(
            f'{key}: "{path}" cannot be loaded: {describe(error)}\nIt is imported from the folder of the config, '
            "with the packages that are installed beside Secondchair."
        ) from None


def shadow_functions(toolbox: Toolbox, modules: Callable[[], Iterable[str]]) -> None:
    """Replaces each declared function wherever the team's modules hold it, under whatever name."""
    for name, tool in toolbox.tools.items():
        if tool.function and not isinstance(real := load(tool.function, f"tools.{name}.function"), BaseTool):
            if getattr(real, "in_shadow", False):
                continue
            module, _, attribute = tool.function.partition(":")
            owner, _, last = attribute.rpartition(".")
            stand_in = _through(toolbox, name, real)
            setattr(pkgutil.resolve_name(f"{module}:{owner}"), last, stand_in)
            for names in (vars(sys.modules[own]) for own in modules()):
                names.update({key: stand_in for key, value in names.items() if value is real})


def _through(toolbox: Toolbox, name: str, real: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(real)

    def prepared(arguments: Any, options: Any) -> tuple[str, dict[str, Any], Callable[[], Any]]:
        named = {key: value for key, value in signature.bind(*arguments, **options).arguments.items() if key != "self"}
        return name, named, lambda: real(*arguments, **options)

    async def later(*arguments: Any, **options: Any) -> Any:
        return await toolbox.call(*prepared(arguments, options))

    def now(*arguments: Any, **options: Any) -> Any:
        return toolbox.call_now(*prepared(arguments, options))

    stand_in = functools.wraps(real)(later if inspect.iscoroutinefunction(real) else now)
    vars(stand_in)["in_shadow"] = True
    return stand_in

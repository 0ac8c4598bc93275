"""Microsoft Agent Framework."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from agent_framework import (
    AgentResponse,
    AgentSession,
    BaseAgent,
    FunctionTool,
    Message,
    RawAgent,
    Workflow,
    WorkflowRunResult,
)
from agent_framework.observability import disable_instrumentation

from secondchair.agents.adapters.framework import UNNAMED, AgentInfo, Framework, ToolInfo
from secondchair.agents.models.gateway import Gateway
from secondchair.agents.runtime.context import SPEAKER, TicketRun
from secondchair.agents.runtime.patching import wrap_everywhere
from secondchair.agents.runtime.rendering import as_text
from secondchair.agents.tools.functions import with_key
from secondchair.agents.tools.interceptor import Interceptor


class AgentFramework(Framework):
    def install(self, interceptor: Interceptor, gateway: Gateway) -> None:
        disable_instrumentation()
        wrap_everywhere(FunctionTool, {"__call__": partial(_call, interceptor)})
        wrap_everywhere(RawAgent, {"run": _as_speaker})

    def can_run(self, built: object) -> bool:
        return isinstance(built, BaseAgent | Workflow)

    async def run(self, built: Any, task: Any, run: TicketRun, turns: int) -> Any:
        run.most_calls = turns
        return await built.run(task if isinstance(built, Workflow) else as_text(task))

    def output(self, result: Any, run: TicketRun) -> Any:
        if isinstance(result, WorkflowRunResult):
            result = next(reversed(result.get_outputs()), "")
        messages = result.messages if isinstance(result, AgentResponse) else result
        if isinstance(messages, list) and messages and isinstance(last := messages[-1], Message):
            return last.text if last.role == "assistant" else ""
        return "" if isinstance(result, AgentResponse) else result

    def agent(self, item: object) -> AgentInfo | None:
        if not isinstance(item, RawAgent):
            return None
        return AgentInfo(item.name or UNNAMED, as_text(item.default_options.get("instructions") or ""))

    def tool(self, item: object) -> ToolInfo | None:
        if not isinstance(item, FunctionTool) or _is_handoff(item):
            return None
        if item.func is None or inspect.signature(item.func).parameters.keys() - {"self", *_names(item)}:
            return ToolInfo(item.name)
        return ToolInfo(item.name, item.func, partial(_invoke, item))

    def settings(self, item: object) -> object:
        if not isinstance(item, RawAgent):
            return None
        plain = {name: value for name, value in item.default_options.items() if isinstance(value, str | int | float)}
        return [item.name, {name: value for name, value in plain.items() if name != "instructions"}]

    def remembers(self, item: object) -> bool:
        counts_calls = isinstance(item, FunctionTool) and (item.max_invocations or item.max_invocation_exceptions)
        return isinstance(item, AgentSession | Workflow) or bool(counts_calls)


def _as_speaker(method: Callable[..., Any], agent: RawAgent[Any], *given: Any, **options: Any) -> Any:
    SPEAKER.set(agent.name or UNNAMED)
    return method(agent, *given, **options)


def _call(
    interceptor: Interceptor, method: Callable[..., Any], tool: FunctionTool, /, *given: Any, **options: Any
) -> Any:
    run, name = partial(method, tool, *given, **options), tool.name
    if _is_handoff(tool) and name not in interceptor.tools:
        return run()
    names = _names(tool)
    arguments = dict(zip(names, given, strict=False)) | {
        key: options[key] for key in names or options if key in options
    }

    async def later() -> Any:
        return interceptor.shown(name, await interceptor.call(name, arguments, run))

    is_async = inspect.iscoroutinefunction(tool.func)
    return later() if is_async else interceptor.shown(name, interceptor.call_now(name, arguments, run))


def _names(tool: FunctionTool) -> list[str]:
    return list(tool.parameters().get("properties", ()))


def _is_handoff(tool: FunctionTool) -> bool:
    """Or an agent used as a tool, which is in shadow itself."""
    module = getattr(tool.func, "__module__", "")
    return hasattr(tool, "_wrapped_agent") or module.startswith("agent_framework_orchestrations.")


async def _invoke(tool: FunctionTool, arguments: dict[str, Any], key: str) -> Any:
    return await tool.invoke(arguments=with_key(arguments, key, _names(tool)), skip_parsing=True)


FRAMEWORK = AgentFramework()

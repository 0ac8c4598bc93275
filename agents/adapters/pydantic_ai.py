"""Pydantic AI."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from pydantic_ai import Agent, AgentRunResult, Tool, UsageLimits
from pydantic_ai.agent import AbstractAgent
from pydantic_ai.models import Model
from pydantic_ai.toolsets import AbstractToolset, CombinedToolset, DynamicToolset, WrapperToolset

from secondchair.agents.adapters.framework import UNNAMED, AgentInfo, Framework, ToolInfo
from secondchair.agents.models.gateway import Gateway
from secondchair.agents.runtime.context import SPEAKER, TicketRun
from secondchair.agents.runtime.patching import wrap_everywhere
from secondchair.agents.runtime.rendering import as_text
from secondchair.agents.tools.interceptor import Interceptor


class PydanticAI(Framework):
    def install(self, interceptor: Interceptor, gateway: Gateway) -> None:
        os.environ.update(PYDANTIC_AI_NO_BANNER="1", PYDANTIC_AI_NO_VERSION_CHECK="1")
        wrap_everywhere(AbstractToolset, {"call_tool": partial(_call, interceptor)}, only=_holds_tools)
        wrap_everywhere(Agent, {"iter": _as_speaker})

    def can_run(self, built: object) -> bool:
        return isinstance(built, AbstractAgent)

    async def run(self, built: AbstractAgent[Any, Any], task: Any, run: TicketRun, turns: int) -> AgentRunResult[Any]:
        run.most_calls = turns
        return await built.run(as_text(task), usage_limits=UsageLimits(request_limit=None), infer_name=False)

    def output(self, result: Any, run: TicketRun) -> Any:
        return result.output if isinstance(result, AgentRunResult) else result

    def agent(self, item: object) -> AgentInfo | None:
        if not isinstance(item, Agent):
            return None
        instructions = (getattr(part, "instruction", part) for part in getattr(item, "_instructions", ()))
        texts = (*getattr(item, "_system_prompts", ()), *instructions)
        return AgentInfo(item.name or UNNAMED, "\n".join(text for text in texts if isinstance(text, str)))

    def tool(self, item: object) -> ToolInfo | None:
        return ToolInfo(item.name, None if item.takes_ctx else item.function) if isinstance(item, Tool) else None

    def settings(self, item: object) -> object:
        if isinstance(item, Model):
            return [item.model_name, _comparable(item.settings)]
        if isinstance(item, Agent):
            return [item.model if isinstance(item.model, str) else None, _comparable(item.model_settings)]
        return None


def _holds_tools(kind: type) -> bool:
    """As opposed to passing calls on, or taking the agent's final answer."""
    return not issubclass(kind, WrapperToolset | CombinedToolset | DynamicToolset) and kind.__name__ != "OutputToolset"


async def _call(
    interceptor: Interceptor,
    method: Callable[..., Any],
    toolset: Any,
    name: str,
    tool_args: Any,
    *more: Any,
    **options: Any,
) -> Any:
    run = partial(method, toolset, name, tool_args, *more, **options)
    return interceptor.shown(name, await interceptor.call(name, tool_args, run))


@asynccontextmanager
async def _as_speaker(
    method: Callable[..., Any], agent: Agent[Any, Any], *given: Any, **options: Any
) -> AsyncIterator[Any]:
    earlier = SPEAKER.get()
    SPEAKER.set(agent.name or UNNAMED)
    try:
        async with method(agent, *given, **options | {"infer_name": False}) as agent_run:
            yield agent_run
    finally:
        SPEAKER.set(earlier)  # a stream may be closed from another context, where a token would be refused


def _comparable(settings: object) -> object:
    if not isinstance(settings, dict):
        return None
    return {name: value for name, value in settings.items() if name not in ("extra_headers", "timeout")}


FRAMEWORK = PydanticAI()

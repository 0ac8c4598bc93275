"""Puts AutoGen in shadow: any team built in this process, however nested, has its tools and models go through us."""

from collections.abc import AsyncIterator, Callable, Sequence
from functools import partial
from typing import Any

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import TerminationCondition
from autogen_agentchat.messages import TextMessage
from autogen_agentchat.tools import AgentTool, TeamTool
from autogen_core.models import ChatCompletionClient
from autogen_core.tools import (
    BaseTool,
    StaticStreamWorkbench,
    StaticWorkbench,
    TextResultContent,
    ToolResult,
    Workbench,
)

from secondchair.agents import calls
from secondchair.agents.internals.members import is_handoff
from secondchair.agents.internals.shortcuts import remember_handlers, skip_unread_telemetry
from secondchair.agents.patching import wrap_everywhere
from secondchair.agents.toolbox import Toolbox
from secondchair.agents.trace import CURRENT, TICKET_SOURCE, Ended, Halt

Method = Callable[..., Any]
REFUSED_AGENTS = {
    "CodeExecutorAgent": "executes code",
    "UserProxyAgent": "waits for a person",
    "MultimodalWebSurfer": "browses the web",
    "FileSurfer": "browses files",
    "VideoSurfer": "browses files",
    "OpenAIAgent": "runs its tools at the provider",
    "OpenAIAssistantAgent": "runs its tools at the provider",
    "AzureAIAgent": "runs its tools at the provider",
}

_toolbox: Toolbox | None = None


def cast_shadow(toolbox: Toolbox) -> None:
    global _toolbox
    first_time, _toolbox = _toolbox is None, toolbox
    if not first_time:
        return
    skip_unread_telemetry()
    remember_handlers()
    wrap_everywhere(ChatCompletionClient, {"create": calls.create, "create_stream": calls.create_stream})
    wrap_everywhere(TerminationCondition, {"__call__": _deaf_to_the_ticket})
    wrap_everywhere(BaseChatAgent, {"on_messages": _refuse, "on_messages_stream": _refuse}, only=_refused_kind)
    wrap_everywhere(
        BaseTool,
        {
            "run": _run,
            "run_json": _run,
            "run_stream": _stream,
            "run_json_stream": _stream,
            "return_value_as_string": _text,
        },
    )
    wrap_everywhere(
        Workbench,
        {"call_tool": _bench_call, "call_tool_stream": _bench_stream},
        only=lambda kind: kind not in (StaticWorkbench, StaticStreamWorkbench),  # these hold tools, seen above
    )


def needs_declaring(tool: BaseTool[Any, Any]) -> bool:
    """A handoff only passes the turn, and a team used as a tool is in shadow itself."""
    return not (type(tool) in (AgentTool, TeamTool) or is_handoff(tool))


def refusal(agent: BaseChatAgent) -> str | None:
    if kind := _refused_kind(type(agent)):
        return (
            f"The agent {agent.name} is a {kind}, which {REFUSED_AGENTS[kind]}, so it cannot be replayed safely. "
            "Leave it out of the team that the factory returns."
        )
    return None


def _box() -> Toolbox:
    assert _toolbox is not None
    return _toolbox


def _refused_kind(kind: type) -> str | None:
    return next((parent.__name__ for parent in kind.__mro__ if parent.__name__ in REFUSED_AGENTS), None)


def _refuse(method: Method, agent: BaseChatAgent, *arguments: Any, **options: Any) -> Any:
    CURRENT.get().halt = Halt(refusal(agent))
    raise Ended


def _deaf_to_the_ticket(method: Method, condition: TerminationCondition, messages: Sequence[Any]) -> Any:
    """The ticket still counts as a message, but a "TERMINATE" in it stops nothing."""

    def muted(message: Any) -> Any:
        is_ticket = isinstance(message, TextMessage) and message.source == TICKET_SOURCE
        return message.model_copy(update={"content": ""}) if is_ticket else message

    return method(condition, [muted(message) for message in messages])


def _arguments(arguments: tuple[Any, ...], options: dict[str, Any]) -> dict[str, Any]:
    return dict(arguments[0] if arguments else options.get("args") or {})


async def _run(method: Method, tool: BaseTool[Any, Any], *arguments: Any, **options: Any) -> Any:
    run = partial(method, tool, *arguments, **options)
    if not needs_declaring(tool) and tool.name not in _box().tools:
        return await run()
    return await _box().call(tool.name, _arguments(arguments, options), run)


async def _stream(method: Method, tool: BaseTool[Any, Any], *arguments: Any, **options: Any) -> AsyncIterator[Any]:
    run = partial(method, tool, *arguments, **options)
    if not needs_declaring(tool) and tool.name not in _box().tools:
        async for event in run():
            yield event
    else:
        yield await _box().call(tool.name, _arguments(arguments, options), lambda: _last(run()))


def _text(method: Method, tool: BaseTool[Any, Any], value: Any) -> str:
    return _box().for_model(tool.name, value, partial(method, tool))


class _ToolFailed(Exception):
    """A workbench reports a failure in its result."""


async def _bench_call(
    method: Method, bench: Workbench, name: str, arguments: Any = None, *more: Any, **options: Any
) -> Any:
    async def run() -> str:
        result: ToolResult = await method(bench, name, arguments, *more, **options)
        if result.is_error:
            raise _ToolFailed(result.to_text())
        return result.to_text()

    try:
        text, failed = _box().for_model(name, await _box().call(name, arguments or {}, run), str), False
    except Exception as error:
        text, failed = str(error), True
    return ToolResult(name=name, result=[TextResultContent(content=text)], is_error=failed)


async def _bench_stream(method: Method, bench: Workbench, *arguments: Any, **options: Any) -> AsyncIterator[Any]:
    yield await _bench_call(lambda *a, **o: _last(method(*a, **o)), bench, *arguments, **options)


async def _last(stream: AsyncIterator[Any]) -> Any:
    return [item async for item in stream][-1]

"""Every model call, by our clients or a team's own, passes through here to be limited, retried and recorded."""

import json
import time
import urllib.request
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextvars import ContextVar
from functools import cache
from typing import Any
from weakref import WeakSet

from autogen_core.models import ChatCompletionClient, CreateResult, LLMMessage

from secondchair.agents import internals
from secondchair.agents.retrying import persist
from secondchair.agents.trace import CURRENT, Ended, Trace
from secondchair.agents.wall.access import Access, granted, refuse
from secondchair.config.tools import address
from secondchair.records import Proposal, Reason

Create = Callable[..., Awaitable[CreateResult]]

ROLES = {"SystemMessage": "system", "UserMessage": "user", "AssistantMessage": "assistant"}
DEFAULT_TEMPERATURE: WeakSet[ChatCompletionClient] = WeakSet()
"""Clients whose temperature of 0 was our choice. Reasoning models refuse any."""
_IN_CALL: ContextVar[bool] = ContextVar("in_call", default=False)


async def create(
    method: Create, client: ChatCompletionClient, messages: Sequence[LLMMessage], **options: Any
) -> CreateResult:
    trace = CURRENT.get(None)
    if trace is None:
        raise refuse('The team called its model with no ticket. Put such code under `if __name__ == "__main__":`.')

    async def send() -> CreateResult:
        return await _send(method, client, messages, options)

    if _IN_CALL.get():  # a client inside a client, such as a cache
        return await send()
    _check_limits(trace)
    call = begin_call(trace, [_plain(message) for message in messages])
    started, entry = time.monotonic(), _IN_CALL.set(True)
    internals.REPORTED_MODEL.set(None)
    try:
        result = await persist(internals.endpoint(client) or type(client).__name__, send, trace, call)
    finally:
        _IN_CALL.reset(entry)
    call |= {
        "model": internals.REPORTED_MODEL.get(),
        "reply": _text(result.content),
        "finish_reason": result.finish_reason,
        "prompt_tokens": result.usage.prompt_tokens or 0,
        "completion_tokens": result.usage.completion_tokens or 0,
        "seconds": round(time.monotonic() - started, 4),
    }
    return result


async def create_stream(
    method: Callable[..., AsyncIterator[Any]],
    client: ChatCompletionClient,
    messages: Sequence[LLMMessage],
    **options: Any,
) -> AsyncIterator[CreateResult]:
    """Nobody watches a replay, so the answer comes whole: it can then be retried, and its usage is reported."""
    for streaming_only in ("max_consecutive_empty_chunk_tolerance", "include_usage"):
        options.pop(streaming_only, None)
    yield await client.create(messages, **options)


def begin_call(trace: Trace, sent: list[dict[str, str]]) -> dict[str, Any]:
    call = {"speaker": internals.speaker(), "sent": sent, "prompt_tokens": 0, "completion_tokens": 0, "tries": 0}
    trace.calls.append(call)
    return call


def _check_limits(trace: Trace) -> None:
    if trace.ending is not None:
        raise Ended
    if trace.tokens("prompt") + trace.tokens("completion") >= trace.max_tokens:
        limit = f"The limit of {trace.max_tokens:,} tokens was reached before an answer."
        raise trace.end(Proposal(reason=Reason.NO_CONCLUSION, rationale=limit), "token_limit")


async def _send(
    method: Create, client: ChatCompletionClient, messages: Sequence[LLMMessage], options: Any
) -> CreateResult:
    internals.take_over(client)
    with granted(_way_to(internals.endpoint(client))):
        try:
            return await method(client, messages, **options)
        except Exception as error:
            if not (
                client in DEFAULT_TEMPERATURE
                and getattr(error, "status_code", 0) == 400
                and "temperature" in str(error)
            ):
                raise
        internals.drop_temperature(client)
        return await method(client, messages, **options)


@cache
def _way_to(endpoint: str | None) -> Access:
    """The endpoint, and any proxy on the way, are open only for the length of the call."""
    proxies = [url for scheme, url in urllib.request.getproxies().items() if scheme in ("http", "https", "all")]
    places = [endpoint, *(url.rpartition("@")[2] for url in proxies)] if endpoint else []
    return Access(hosts=frozenset(map(address, places)))


def _plain(message: LLMMessage) -> dict[str, str]:
    return {
        "role": ROLES.get(message.type, "tool"),
        "name": getattr(message, "source", ""),
        "content": _text(message.content),
    }


def _text(content: object) -> str:
    if isinstance(content, str):
        return content
    return json.dumps(content, ensure_ascii=False, default=lambda part: getattr(part, "__dict__", None) or str(part))

"""Every model call, by our clients or a team's own, passes through here to be cached, limited and recorded."""

import json
import time
import urllib.request
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextvars import ContextVar
from functools import cache, partial
from typing import Any
from weakref import WeakSet

from autogen_core.models import ChatCompletionClient, CreateResult, LLMMessage

from secondchair.agents.internals.clients import (
    REPORTED_MODEL,
    adopt,
    describe_client,
    drop_temperature,
    limiting,
    reply_limit,
)
from secondchair.agents.internals.members import speaker
from secondchair.agents.purse import USUAL_REPLY_TOKENS, OutOfMoney, Purse
from secondchair.agents.retrying import persist
from secondchair.agents.trace import CURRENT, Ended, Halt, Trace
from secondchair.agents.wall.access import Access, granted, refuse
from secondchair.config.tools import address
from secondchair.records import Proposal, Reason
from secondchair.text import digest

Create = Callable[..., Awaitable[CreateResult]]

ROLES = {"SystemMessage": "system", "UserMessage": "user", "AssistantMessage": "assistant"}
FRAMING_TOKENS = 64
"""What a provider may add to a request, beyond its messages' own names and punctuation."""
TOOL_FRAMING_TOKENS = 600
DEFAULT_TEMPERATURE: WeakSet[ChatCompletionClient] = WeakSet()
"""Clients whose temperature of 0 was our choice. Reasoning models refuse any."""
_IN_CALL: ContextVar[bool] = ContextVar("in_call", default=False)


async def create(
    method: Create, client: ChatCompletionClient, messages: Sequence[LLMMessage], **options: Any
) -> CreateResult:
    trace = CURRENT.get(None)
    if trace is None:
        raise refuse('The team called its model with no ticket. Put such code under `if __name__ == "__main__":`.')
    adopt(client)
    if _IN_CALL.get():  # a client inside a client, such as a cache
        return await _send(method, client, messages, options)
    _check_limits(trace)
    call = begin_call(trace, [_plain(message) for message in messages])
    endpoint, settings = describe_client(client)
    request = [
        call["sent"],
        {name: _comparable(value) for name, value in options.items() if name != "cancellation_token"},
    ]
    key = trace.next_key(digest([endpoint, settings, request], 32)) if endpoint else None  # or too little is known
    model, started = str(settings.get("model", "")), time.monotonic()
    if answer := trace.cache.get(key or ""):
        result = CreateResult.model_validate(answer["result"])
    else:
        result = await _ask(partial(_send, method, client, messages), client, options, trace, call, request)
    reported = answer["model"] if answer else REPORTED_MODEL.get()
    usage = result.usage.prompt_tokens or 0, result.usage.completion_tokens or 0
    call |= {"model": reported, "reply": _text(result.content), "finish_reason": result.finish_reason}
    call |= {"prompt_tokens": usage[0], "completion_tokens": usage[1], "cached": bool(answer)}
    call |= {"seconds": answer["seconds"] if answer else round(time.monotonic() - started, 4)}
    if price := trace.supplies.price(model):
        call["cost"] = price.of(*usage)
    if key and not answer:
        trace.answers[key] = {
            "result": result.model_dump(exclude_none=True),
            "model": reported,
            "seconds": call["seconds"],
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
    call = {"speaker": speaker(), "sent": sent, "prompt_tokens": 0, "completion_tokens": 0, "tries": 0}
    trace.calls.append(call)
    return call


def _check_limits(trace: Trace) -> None:
    if trace.ending is not None or trace.halt:
        raise Ended
    if trace.tokens("prompt") + trace.tokens("completion") >= trace.max_tokens:
        limit = f"The limit of {trace.max_tokens:,} tokens was reached before an answer."
        raise trace.end(Proposal(reason=Reason.NO_CONCLUSION, rationale=limit), "token_limit")


async def _ask(
    send: Create,
    client: ChatCompletionClient,
    options: dict[str, Any],
    trace: Trace,
    call: dict[str, Any],
    request: Any,
) -> CreateResult:
    endpoint = describe_client(client)[0] or type(client).__name__
    REPORTED_MODEL.set(None)
    entry = _IN_CALL.set(True)
    try:
        if trace.supplies.purse is None:
            return await persist(endpoint, partial(send, options), trace, call)
        longest = len(json.dumps(request, ensure_ascii=False, default=str).encode(errors="replace")) + FRAMING_TOKENS
        longest += TOOL_FRAMING_TOKENS * bool(options.get("tools"))
        ask = lambda more: persist(endpoint, partial(send, options | more), trace, call)  # noqa: E731
        return await _within_budget(trace.supplies.purse, ask, client, options, trace, longest)
    except Halt as halt:
        trace.halt = halt
        raise Ended from None
    finally:
        _IN_CALL.reset(entry)


async def _within_budget(
    purse: Purse, ask: Create, client: ChatCompletionClient, options: dict[str, Any], trace: Trace, longest: int
) -> CreateResult:
    model, own_limit = str(describe_client(client)[1].get("model", "")), reply_limit(client)
    with trace.paused():
        reservation = await purse.reserve(model, trace.supplies.price(model), longest, own_limit)
    usage, ours = None, reservation.reply_tokens != own_limit
    try:
        limit = limiting(client, reservation.reply_tokens) if ours else {}
        result = await ask({"extra_create_args": {**options.get("extra_create_args", {}), **limit}})
        usage = (result.usage.prompt_tokens, result.usage.completion_tokens) if result.usage.prompt_tokens else None
    except Ended:
        usage = (0, 0)  # the provider refused it
        raise
    finally:
        purse.settle(reservation, usage)
    if ours and result.finish_reason == "length":  # not the team's doing, so not its outcome
        if reservation.reply_tokens < (own_limit or USUAL_REPLY_TOKENS):
            raise OutOfMoney
        raise Halt(
            f"Under a budget a reply may have {USUAL_REPLY_TOKENS:,} tokens, and one needed more. Set max_tokens."
        )
    return result


async def _send(
    method: Create, client: ChatCompletionClient, messages: Sequence[LLMMessage], options: Any
) -> CreateResult:
    with granted(_way_to(describe_client(client)[0])):
        try:
            return await method(client, messages, **options)
        except Exception as error:
            if not (
                client in DEFAULT_TEMPERATURE
                and getattr(error, "status_code", 0) == 400
                and "temperature" in str(error)
            ):
                raise
        drop_temperature(client)
        return await method(client, messages, **options)


@cache
def _way_to(endpoint: str | None) -> Access:
    """The endpoint, and any proxy on the way, are open only for the length of the call."""
    proxies = [url for scheme, url in urllib.request.getproxies().items() if scheme in ("http", "https", "all")]
    places = [endpoint, *(url.rpartition("@")[2] for url in proxies)] if endpoint else []
    return Access(hosts=frozenset(map(address, places)))


def _plain(message: LLMMessage) -> dict[str, str]:
    plain = {"role": ROLES.get(message.type, "tool"), "name": getattr(message, "source", "")}
    thought = getattr(message, "thought", None)
    return plain | {"content": _text(message.content)} | ({"thought": thought} if thought else {})


def _comparable(option: Any) -> Any:
    """A tool, or a class of structured answers, by its schema."""
    if isinstance(option, list | tuple):
        return [_comparable(part) for part in option]
    return option.model_json_schema() if hasattr(option, "model_json_schema") else getattr(option, "schema", option)


def _text(content: object) -> str:
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, default=_parts)


def _parts(part: Any) -> Any:
    return digest(part.to_base64()) if hasattr(part, "to_base64") else getattr(part, "__dict__", None) or str(part)

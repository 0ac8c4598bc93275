"""Hands every call of an AutoGen model client, ours or a team's own, to the gateway."""

import json
import urllib.request
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextvars import ContextVar
from functools import cache, partial
from typing import Any
from weakref import WeakSet

from autogen_core.models import ChatCompletionClient, CreateResult, LLMMessage

from secondchair.agents.adapters.autogen.internals.model_clients import (
    REPORTED_MODEL,
    describe_client,
    drop_temperature,
    prepare_client,
    reply_limit,
    reply_limit_arguments,
)
from secondchair.agents.models.gateway import Completion, Gateway
from secondchair.agents.runtime.blocked import refuse
from secondchair.agents.runtime.context import CURRENT_RUN
from secondchair.agents.sandbox.access import Access, granted
from secondchair.config.tools import address
from secondchair.hashing import digest
from secondchair.records import CachedAnswer, Message

Create = Callable[..., Awaitable[CreateResult]]

ROLES = {"SystemMessage": "system", "UserMessage": "user", "AssistantMessage": "assistant"}
FRAMING_TOKENS = 64
"""What a provider may add to a request, beyond its messages' own names and punctuation."""
TOOL_FRAMING_TOKENS = 600
DEFAULT_TEMPERATURE: WeakSet[ChatCompletionClient] = WeakSet()
"""Clients whose temperature of 0 was our choice. Reasoning models refuse any."""
_IN_CALL: ContextVar[bool] = ContextVar("in_call", default=False)


async def create(
    gateway: Gateway, method: Create, client: ChatCompletionClient, /, messages: Sequence[LLMMessage], **options: Any
) -> CreateResult:
    run = CURRENT_RUN.get(None)
    if run is None:
        raise refuse('The team called its model with no ticket. Put such code under `if __name__ == "__main__":`.')
    prepare_client(client, gateway)
    if _IN_CALL.get():  # a client inside a client, such as a cache
        return await _send(method, client, messages, options)
    with _IN_CALL.set(True):
        return await gateway.complete(run, _Request(method, client, messages, options))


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


class _Request:
    """The gateway's ModelRequest."""

    def __init__(
        self, method: Create, client: ChatCompletionClient, messages: Sequence[LLMMessage], options: dict[str, Any]
    ) -> None:
        self._send, self._client, self._options = partial(_send, method, client, messages), client, options
        self._url, self._settings = describe_client(client)
        self.endpoint, self.model = self._url or type(client).__name__, str(self._settings.get("model", ""))
        self.messages = [_plain(message) for message in messages]
        stated = {name: _comparable(value) for name, value in options.items() if name != "cancellation_token"}
        self._content = [self.messages, stated]

    def hash(self) -> str | None:
        return digest([self._url, self._settings, self._content], 32) if self._url else None

    def most_prompt_tokens(self) -> int:
        """No token is shorter than a byte."""
        size = len(json.dumps(self._content, ensure_ascii=False, default=str).encode(errors="replace"))
        return size + FRAMING_TOKENS + TOOL_FRAMING_TOKENS * bool(self._options.get("tools"))

    def reply_limit(self) -> int | None:
        return reply_limit(self._client)

    async def send(self, reply_limit: int | None) -> Completion[CreateResult]:
        options = self._options
        if reply_limit:
            extras = {**options.get("extra_create_args", {}), **reply_limit_arguments(self._client, reply_limit)}
            options = options | {"extra_create_args": extras}
        REPORTED_MODEL.set(None)
        result = await self._send(options)
        return _completion(result, str(model) if (model := REPORTED_MODEL.get()) else None)

    def to_cache(self, result: CreateResult) -> dict[str, Any]:
        return result.model_dump(exclude_none=True)

    def from_cache(self, answer: CachedAnswer) -> Completion[CreateResult]:
        return _completion(CreateResult.model_validate(answer.result), answer.model)


def _completion(result: CreateResult, model: str | None) -> Completion[CreateResult]:
    usage = result.usage.prompt_tokens or 0, result.usage.completion_tokens or 0
    return Completion(result, _text(result.content), result.finish_reason, *usage, model)


async def _send(
    method: Create, client: ChatCompletionClient, messages: Sequence[LLMMessage], options: Any
) -> CreateResult:
    with granted(_access_to(describe_client(client)[0])):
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
def _access_to(endpoint: str | None) -> Access:
    """The endpoint, and any proxy on the way, are open only for the length of the call."""
    proxies = [url for scheme, url in urllib.request.getproxies().items() if scheme in ("http", "https", "all")]
    places = [endpoint, *(url.rpartition("@")[2] for url in proxies)] if endpoint else []
    return Access(hosts=frozenset(map(address, places)))


def _plain(message: LLMMessage) -> Message:
    role, name = ROLES.get(message.type, "tool"), getattr(message, "source", "")
    plain = Message(role=role, name=name, content=_text(message.content))
    if thought := getattr(message, "thought", None):
        plain["thought"] = thought
    return plain


def _comparable(option: Any) -> Any:
    """A tool, or a class of structured answers, by its schema."""
    if isinstance(option, list | tuple):
        return [_comparable(part) for part in option]
    return option.model_json_schema() if hasattr(option, "model_json_schema") else getattr(option, "schema", option)


def _text(content: object) -> str:
    return content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, default=_parts)


def _parts(part: Any) -> Any:
    return digest(part.to_base64()) if hasattr(part, "to_base64") else getattr(part, "__dict__", None) or str(part)

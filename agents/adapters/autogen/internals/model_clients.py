"""What a model client does not tell, or let be set, in public."""

import sys
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

from autogen_core.logging import LLMCallEvent
from autogen_core.models import ChatCompletionClient

from secondchair.agents.models.gateway import Gateway
lazy from secondchair.agents.adapters.autogen.internals.openai_transport import post_directly_if_plain

OPENAI_MODULE = "autogen_ext.models.openai._openai_client"
CLIENT_MODULES = (
    OPENAI_MODULE,
    "autogen_ext.models.anthropic._anthropic_client",
    "autogen_ext.models.ollama._ollama_client",
)
REPORTED_MODEL: ContextVar[str | None] = ContextVar("reported_model", default=None)


class _CallListener:
    """Stands in for a client's event logger, the only place where it tells which model answered."""

    def info(self, event: object) -> None:
        if isinstance(event, LLMCallEvent):
            REPORTED_MODEL.set(event.kwargs["response"].get("model"))

    def warning(self, event: object) -> None:
        """The Anthropic client warns here about unknown options."""


_LISTENER = _CallListener()


def prepare_client(client: ChatCompletionClient, gateway: Gateway) -> None:
    """Makes it tell us which model answered, leave retries to us, and take the quickest way to its endpoint."""
    if vars(client).get("_prepared"):
        return
    vars(client)["_prepared"] = True
    for name in CLIENT_MODULES:
        if name in sys.modules:
            vars(sys.modules[name])["logger"] = _LISTENER
    if hasattr(library := getattr(client, "_client", None), "max_retries"):
        library.max_retries = 0  # type: ignore[union-attr]
    if OPENAI_MODULE in sys.modules:
        post_directly_if_plain(client, gateway)


def describe_client(client: ChatCompletionClient) -> tuple[str | None, dict[str, Any]]:
    """Where it sends its calls, with no password or query, and the settings that it was made with."""
    if "_described" not in vars(client):
        library = getattr(client, "_client", None)
        url = getattr(library, "base_url", None) or getattr(getattr(library, "_client", None), "base_url", None)
        stated = getattr(client, "_create_args", {}) | getattr(client, "_extra_parameters", {})
        settings = {name: value for name, value in stated.items() if name not in ("timeout", "user", "metadata")}
        vars(client)["_described"] = _bare(str(url)) if url else None, settings
    described: tuple[str | None, dict[str, Any]] = vars(client)["_described"]
    return described


def reply_limit(client: ChatCompletionClient) -> int | None:
    settings = describe_client(client)[1]
    stated = settings | settings.get("options", {}) | (settings.get("extra_body") or {})
    return next(filter(None, map(stated.get, ("max_completion_tokens", "max_tokens", "num_predict"))), None)


def reply_limit_arguments(client: ChatCompletionClient, tokens: int) -> dict[str, Any]:
    """The extra arguments that hold a reply to so many tokens."""
    endpoint, settings = describe_client(client)
    if "Ollama" in type(client).__name__:
        return {"options": settings.get("options", {}) | {"num_predict": tokens}}
    is_openai = "Azure" in type(client).__name__ or "//api.openai.com" in (endpoint or "")
    newer = "max_completion_tokens" in settings or (is_openai and "max_tokens" not in settings)
    return {"max_completion_tokens" if newer else "max_tokens": tokens}


def _bare(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def drop_temperature(client: ChatCompletionClient) -> None:
    vars(client)["_create_args"].pop("temperature", None)


def send_anthropic_extras(client: ChatCompletionClient, parameters: dict[str, Any]) -> None:
    """AutoGen always passes `temperature`, which Anthropic's library no longer takes as an argument."""
    messages, stated = vars(client)["_client"].messages, vars(client)["_create_args"]
    create, vars(client)["_extra_parameters"] = messages.create, parameters

    async def create_with_extras(*, temperature: float, **request: Any) -> Any:
        extras = {"temperature": temperature} if "temperature" in stated else {}
        return await create(**request, extra_body=extras | parameters)

    messages.create = create_with_extras

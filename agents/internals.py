"""Every use of a private AutoGen name. tests/agents holds each to its job."""

import json
import sys
from contextlib import nullcontext
from contextvars import ContextVar
from typing import Any
from urllib.parse import urlsplit

from autogen_core import MessageHandlerContext
from autogen_core.logging import LLMCallEvent
from autogen_core.models import ChatCompletionClient

from secondchair.agents.posting import Poster

CLIENT_MODULES = (
    "autogen_ext.models.openai._openai_client",
    "autogen_ext.models.anthropic._anthropic_client",
    "autogen_ext.models.ollama._ollama_client",
)
SPEAKER_SELECTION = "(speaker selection)"
REPORTED_MODEL: ContextVar[str | None] = ContextVar("reported_model", default=None)


class _CallListener:
    """Stands in for a client's event logger, the only place where it tells which model answered."""

    def info(self, event: object) -> None:
        if isinstance(event, LLMCallEvent):
            REPORTED_MODEL.set(event.kwargs["response"].get("model"))

    def warning(self, event: object) -> None:
        """The Anthropic client warns here about unknown options."""


_LISTENER = _CallListener()


def describe_client(client: ChatCompletionClient) -> tuple[str | None, dict[str, Any]]:
    """Where it sends its calls, with no password or query, and the settings that it was made with.

    On first sight it is also made to tell us which model answered, and to leave retries to us.
    """
    if "_described" not in vars(client):
        for name in CLIENT_MODULES:
            if name in sys.modules:
                vars(sys.modules[name])["logger"] = _LISTENER
        if hasattr(library := getattr(client, "_client", None), "max_retries"):
            library.max_retries = 0  # type: ignore[union-attr]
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


def limiting(client: ChatCompletionClient, tokens: int) -> dict[str, Any]:
    """The extra arguments that hold a reply to so many tokens."""
    endpoint, settings = describe_client(client)
    if "Ollama" in type(client).__name__:
        return {"options": settings.get("options", {}) | {"num_predict": tokens}}
    is_openai = "Azure" in type(client).__name__ or "//api.openai.com" in (endpoint or "")
    newer = "max_completion_tokens" in settings or (is_openai and "max_tokens" not in settings)
    return {"max_completion_tokens" if newer else "max_tokens": tokens}


def system_prompt(agent: object) -> str:
    return "\n".join(message.content for message in getattr(agent, "_system_messages", ()))


def is_handoff(tool: object) -> bool:
    return getattr(getattr(tool, "_func", None), "__module__", None) == "autogen_agentchat.base._handoff"


def _bare(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def speaker() -> str:
    """The agent on whose behalf the present code runs."""
    try:
        name = MessageHandlerContext.agent_id().type.rpartition("_")[0]  # then comes the team's id
    except RuntimeError:
        return "team"
    return SPEAKER_SELECTION if name.endswith("Manager") else name


def drop_temperature(client: ChatCompletionClient) -> None:
    vars(client)["_create_args"].pop("temperature", None)


def post_directly(client: ChatCompletionClient) -> None:
    """OpenAI's library spends more time preparing a request than all of AutoGen spends on a turn.

    Our own clients send only plain JSON, so they skip that. The library's own types still read the answer.
    """
    from openai import NotGiven, Omit
    from openai.types.chat import ChatCompletion

    library = vars(client)["_client"]
    headers = {name: value for name, value in library.default_headers.items() if isinstance(value, str)}
    post = Poster(f"{library.base_url}chat/completions", headers | {"Authorization": f"Bearer {library.api_key}"})

    async def create(*, extra_body: dict[str, Any], **request: Any) -> ChatCompletion:
        del request["timeout"]
        text = await post({k: v for k, v in request.items() if not isinstance(v, NotGiven | Omit)} | extra_body)
        try:
            return ChatCompletion.model_validate_json(text)
        except ValueError:  # compatible servers leave fields out, which the library allows too
            return ChatCompletion.construct(**json.loads(text))

    library.chat.completions.create = create


def skip_unread_telemetry() -> None:
    """AutoGen's runtime serialises every message several times, for logs and spans that a worker has turned off."""

    async def no_attributes(*_: object, **__: object) -> dict[str, str]:
        return {}

    runtime = vars(sys.modules["autogen_core._single_threaded_agent_runtime"])
    nothing = nullcontext()
    runtime["SingleThreadedAgentRuntime"]._try_serialize = lambda *_: ""
    runtime["SingleThreadedAgentRuntime"]._create_otel_attributes = no_attributes
    runtime["TraceHelper"].trace_block = lambda *_, **__: nothing
    runtime["get_telemetry_envelope_metadata"] = runtime["MessageEvent"] = lambda *_, **__: None


def send_anthropic_extras(client: ChatCompletionClient, parameters: dict[str, Any]) -> None:
    """AutoGen always passes `temperature`, which Anthropic's library no longer takes as an argument."""
    messages, stated = vars(client)["_client"].messages, vars(client)["_create_args"]
    create, vars(client)["_extra_parameters"] = messages.create, parameters

    async def create_with_extras(*, temperature: float, **request: Any) -> Any:
        extras = {"temperature": temperature} if "temperature" in stated else {}
        return await create(**request, extra_body=extras | parameters)

    messages.create = create_with_extras

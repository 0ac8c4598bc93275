"""Every use of a private AutoGen name. tests/agents/test_providers.py holds each to its job."""

import sys
from contextvars import ContextVar
from typing import Any

from autogen_core import MessageHandlerContext
from autogen_core.logging import LLMCallEvent
from autogen_core.models import ChatCompletionClient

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


def listen_for_reported_models() -> None:
    for name in CLIENT_MODULES:
        if name in sys.modules:
            vars(sys.modules[name])["logger"] = _CallListener()


def speaker() -> str:
    """The agent on whose behalf the present code runs."""
    try:
        name = MessageHandlerContext.agent_id().type.rpartition("_")[0]  # then comes the team's id
    except RuntimeError:
        return "team"
    return SPEAKER_SELECTION if name.endswith("Manager") else name


def drop_temperature(client: ChatCompletionClient) -> None:
    vars(client)["_create_args"].pop("temperature", None)


def send_anthropic_extras(client: ChatCompletionClient, parameters: dict[str, Any]) -> None:
    """AutoGen always passes `temperature`, which Anthropic's library no longer takes as an argument."""
    messages, stated = vars(client)["_client"].messages, vars(client)["_create_args"]
    create = messages.create

    async def create_with_extras(*, temperature: float, **request: Any) -> Any:
        extras = {"temperature": temperature} if "temperature" in stated else {}
        return await create(**request, extra_body=extras | parameters)

    messages.create = create_with_extras

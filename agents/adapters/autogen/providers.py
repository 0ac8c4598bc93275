"""A model client for each provider."""

import os
from typing import Any

from autogen_core.models import ChatCompletionClient, ModelFamily, ModelInfo
lazy from autogen_ext.models.anthropic import AnthropicChatCompletionClient
lazy from autogen_ext.models.ollama import OllamaChatCompletionClient
lazy from autogen_ext.models.openai import AzureOpenAIChatCompletionClient, OpenAIChatCompletionClient
lazy from openai import DefaultAioHttpClient

from secondchair.agents.adapters.autogen.internals.model_clients import send_anthropic_extras
from secondchair.agents.adapters.autogen.model_calls import DEFAULT_TEMPERATURE
from secondchair.config.models import USUAL_URL, ModelSettings
from secondchair.errors import ConfigError, missing_extra

# AutoGen refuses model names that it does not know, unless it is told what they can do.
ANY_MODEL = ModelInfo(
    vision=False,
    function_calling=True,
    json_output=False,
    structured_output=False,
    family=ModelFamily.UNKNOWN,
)


def build_client(name: str, model: ModelSettings) -> ChatCompletionClient:
    """Endpoints are always stated, so that no environment variable can change one behind the version's back."""
    common: dict[str, Any] = {
        "model": model.model,
        "model_info": ANY_MODEL,
        "temperature": model.temperature or 0,
    }
    try:
        client = BUILDERS[model.provider](model, common | {"api_key": _key(name, model)})
    except ImportError:
        raise missing_extra(f"models.{name}", model.provider) from None
    if model.temperature is None:
        DEFAULT_TEMPERATURE.add(client)
    return client


def _key(name: str, model: ModelSettings) -> str:
    key = os.environ.get(model.key_variable or "", "").strip()
    if model.key_variable and not key and not model.is_local:
        raise ConfigError(
            f"models.{name}: the environment variable {model.key_variable} is not set. "
            "Put the key in it, or name another variable in api_key_env."
        )
    return key or "no-key"


def _openai(model: ModelSettings, options: dict[str, Any]) -> ChatCompletionClient:

    # The ticket's own time limit ends a slow call.
    options |= {"timeout": None, "extra_body": model.parameters}
    if model.max_tokens:
        compatible = model.provider == "openai" and model.url != USUAL_URL["openai"]
        options["max_tokens" if compatible else "max_completion_tokens"] = model.max_tokens
    if model.provider == "azure":
        options |= {
            "azure_endpoint": model.base_url,
            "api_version": model.api_version,
            "http_client": DefaultAioHttpClient(),
        }
        return AzureOpenAIChatCompletionClient(**options, azure_deployment=model.deployment or model.model)
    return OpenAIChatCompletionClient(**options, base_url=model.url)


def _anthropic(model: ModelSettings, options: dict[str, Any]) -> ChatCompletionClient:

    address = model.url.removesuffix("/v1")
    client = AnthropicChatCompletionClient(**options, base_url=address, max_tokens=model.max_tokens or 4096)
    send_anthropic_extras(client, model.parameters)
    return client


def _ollama(model: ModelSettings, options: dict[str, Any]) -> ChatCompletionClient:

    options["options"] = ({"num_predict": model.max_tokens} if model.max_tokens else {}) | model.parameters
    return OllamaChatCompletionClient(**options, host=model.url.removesuffix("/v1"))


BUILDERS = {"openai": _openai, "azure": _openai, "anthropic": _anthropic, "ollama": _ollama}

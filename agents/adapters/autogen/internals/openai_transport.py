"""Posts a plain OpenAI client's requests directly: its library spends longer on one than all of AutoGen on a turn.

The library's own types still read the answer, and a client that is set up in any other way keeps the library.
"""

import inspect
import json
from functools import partial
from types import FunctionType
from typing import Any

from autogen_core.models import ChatCompletionClient
from autogen_ext.models.openai import OpenAIChatCompletionClient
from autogen_ext.models.openai._openai_client import openai_init_kwargs
from openai import AsyncOpenAI, NotGiven, Omit
from openai._base_client import AsyncHttpxClientWrapper
from openai.types.chat import ChatCompletion

from secondchair.agents.models.gateway import Gateway
from secondchair.agents.runtime.context import CURRENT_RUN

PLAIN_SETTINGS = {"api_key", "base_url", "default_headers", "max_retries", "organization", "project", "timeout"}
LIBRARY_ONLY = ("stream", "extra_headers", "extra_query")


def post_directly_if_plain(client: ChatCompletionClient, gateway: Gateway) -> None:
    if isinstance(client, OpenAIChatCompletionClient) and _is_plain(client._client, client._raw_config):
        completions = client._client.chat.completions
        vars(completions)["create"] = partial(_create, gateway, client._client, completions.create)


def _is_plain(library: AsyncOpenAI, settings: dict[str, Any]) -> bool:
    if type(library) is not AsyncOpenAI or type(library._client) is not AsyncHttpxClientWrapper:
        return False
    create = inspect.getattr_static(library.chat.completions, "create")
    return (
        settings.keys() & openai_init_kwargs <= PLAIN_SETTINGS
        and not callable(settings.get("api_key"))
        and not library.base_url.userinfo + library.base_url.query
        and not any(library._client.event_hooks.values())
        # A team that has wrapped the library's call must get its wrapper.
        and type(create) is FunctionType
        and create.__globals__["__name__"] == "openai._utils._utils"
    )


async def _create(gateway: Gateway, library: AsyncOpenAI, through_library: Any, /, **request: Any) -> Any:
    body = {k: v for k, v in request.items() if not isinstance(v, NotGiven | Omit)}
    timeout, extras = body.pop("timeout", None), body.pop("extra_body", None) or {}
    is_plain = isinstance(timeout, int | float | None) and not any(map(body.get, LIBRARY_ONLY))
    if not (is_plain and CURRENT_RUN.get(None) is not None and gateway.is_on_worker_loop):
        return await through_library(**request)
    stated = {name.lower(): value for name, value in (library.auth_headers | library.default_headers).items()}
    headers = {name: value for name, value in stated.items() if isinstance(value, str)}
    text = await gateway.http.post(f"{library.base_url}chat/completions", headers, body | extras, timeout)
    try:
        return ChatCompletion.model_validate_json(text)
    except ValueError:  # compatible servers leave fields out, which the library allows too
        return ChatCompletion.construct(**json.loads(text))

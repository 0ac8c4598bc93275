"""Posts JSON, over connections that all of a worker's tickets share."""

import json
import urllib.request
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import aiohttp
lazy from httpx2 import create_ssl_context

CONNECT_SECONDS = 10


class HttpError(Exception):
    """Shaped like the model libraries' errors, so that it is retried in the same way."""

    def __init__(self, response: aiohttp.ClientResponse, text: str) -> None:
        super().__init__(f"HTTP {response.status}: {text[:500]}")
        self.response, self.status_code = response, response.status


class HttpClient:
    def __init__(self) -> None:
        """Create it on the event loop that will use it."""
        self._session = aiohttp.ClientSession(
            headers={"Content-Type": "application/json"},
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # nothing carries over between tickets
        )

    async def post(
        self, url: str, headers: Mapping[str, str], body: Mapping[str, Any], read_seconds: float | None = None
    ) -> str:
        """With no `read_seconds`, the ticket's own limit ends a slow answer. Only this URL was declared, so a redirect
        is not followed."""
        timeout = aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=read_seconds)
        async with self._session.post(
            url,
            data=json.dumps(body).encode(),
            headers=headers,
            timeout=timeout,
            allow_redirects=False,
            **_connection_options(url),
        ) as response:
            text = await response.text("utf-8", "replace")
        if response.status >= 300:
            raise HttpError(response, text)
        return text


@cache
def _connection_options(url: str) -> dict[str, Any]:
    """The proxy and the certificates that the model libraries would use."""

    parts = urlsplit(url)
    proxies = {} if urllib.request.proxy_bypass(parts.netloc) else urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return {"proxy": proxy, "ssl": parts.scheme != "https" or create_ssl_context()}

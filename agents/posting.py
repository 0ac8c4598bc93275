"""Posts JSON to one URL."""

import json
import urllib.request
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import aiohttp


class Unsuccessful(Exception):
    """Shaped like the model libraries' errors, so that it is retried in the same way."""

    def __init__(self, response: aiohttp.ClientResponse, text: str) -> None:
        super().__init__(f"HTTP {response.status}: {text[:500]}")
        self.response, self.status_code = response, response.status


class Poster:
    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        """Call it on the running loop."""
        parts = urlsplit(url)
        proxies = {} if urllib.request.proxy_bypass(parts.netloc) else urllib.request.getproxies()
        self._url, self._proxy = url, proxies.get(parts.scheme) or proxies.get("all")
        self._session = aiohttp.ClientSession(
            headers={**headers, "Content-Type": "application/json"},
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # nothing carries over between tickets
            timeout=aiohttp.ClientTimeout(sock_connect=10),  # the ticket's own limit ends a slow answer
        )

    async def __call__(self, body: Mapping[str, Any]) -> str:
        """A redirect is not followed: only this URL was declared."""
        options = {"data": json.dumps(body).encode(), "proxy": self._proxy, "allow_redirects": False}
        async with self._session.post(self._url, **options) as response:  # type: ignore[arg-type]
            text = await response.text("utf-8", "replace")
        if response.status >= 300:
            raise Unsuccessful(response, text)
        return text

"""Keeps keys out of everything that is stored or shown."""

import json
import os
import re
from collections.abc import Iterable
from typing import Any

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH_STRING|WEBHOOK", re.I)
URL_PASSWORD = re.compile(r"(?<=://)[^/\s:@\"]{0,200}:[^/\s@\"]{1,500}(?=@)")
SHORTEST_SECRET = 8  # shorter values, such as "true", would blank out ordinary words
MASK = "[redacted]"


class Redactor:
    """Masks the values of secret-looking environment variables, and passwords in URLs."""

    def __init__(self, variables: Iterable[str] = (), literally: Iterable[str] = ()) -> None:
        names = {*variables, *filter(SECRET_NAME.search, os.environ)}
        values = {os.environ.get(name, "").strip() for name in names}
        secrets = {v for v in values if len(v) >= SHORTEST_SECRET} | set(filter(None, literally))
        # A model's reply, or a tool's result, is often JSON itself.
        self._secrets = sorted(secrets | set(map(_escape, secrets)), key=len, reverse=True)
        self._escaped = set(map(_escape, self._secrets))

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return URL_PASSWORD.sub(MASK, text) if "://" in text else text

    def as_json(self, value: Any) -> str:
        """Masks within each string. In the JSON itself a key may be escaped, or happen to be part of a number."""
        text = json.dumps(value, ensure_ascii=False)
        if "://" in text or any(secret in text for secret in self._escaped):
            return json.dumps(self._within(json.loads(text)), ensure_ascii=False)
        return text

    def _within(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self(name): self._within(part) for name, part in value.items()}
        if isinstance(value, list):
            return [self._within(part) for part in value]
        if isinstance(value, int) and str(value) in self._secrets:
            return MASK
        return self(value) if isinstance(value, str) else value


def _escape(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]

"""Keeps keys out of everything that is stored or shown."""

import os
import re
from collections.abc import Iterable

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH_STRING|WEBHOOK", re.I)
URL_PASSWORD = re.compile(r"(?<=://)[^/\s:@\"]{0,200}:[^/\s@\"]{1,500}(?=@)")
SHORTEST_SECRET = 8  # shorter values, such as "true", would blank out ordinary words
MASK = "[redacted]"


class Redactor:
    """Masks the values of secret-looking environment variables, and passwords in URLs."""

    def __init__(self, variables: Iterable[str] = (), literally: Iterable[str] = ()) -> None:
        names = {*variables, *filter(SECRET_NAME.search, os.environ)}
        values = {os.environ.get(name, "").strip() for name in names}
        self._secrets = sorted(
            {v for v in values if len(v) >= SHORTEST_SECRET} | set(filter(None, literally)), key=len, reverse=True
        )

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return URL_PASSWORD.sub(MASK, text) if "://" in text else text

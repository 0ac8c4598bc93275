"""Keeps keys out of everything that is stored or shown."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import is_dataclass, replace
from enum import Enum
from typing import Any, cast

SECRET_NAME = re.compile(r"(API|ACCESS|PRIVATE)_?KEY|TOKEN(?![A-Z])|SECRET|PASSW|CREDENTIAL|AUTH_STRING|WEBHOOK", re.I)
ABOUT_A_SECRET = re.compile(r"_(FILE|PATH|DIR|NAME|TYPE|HEADER|FIELD|COLUMN|PREFIX)$", re.I)
WORDS = re.compile(
    r"([A-Z]?[a-z]{1,15}|[A-Z]{1,15})([ _.:/#-]?[A-Z][a-z]{2,15}|[ _.:/#-][A-Za-z]{1,15})*([_.:-]v?\d{1,3})?"
)
"""Such as customer_id, which no key looks like."""
URL_PASSWORD = re.compile(r"(?<=://)[^/\s:@\"]{0,200}:[^/\s@\"]{1,500}(?=@)")
SHORTEST_SECRET = 8  # shorter values, such as "true", would blank out ordinary words
MASK = "[redacted]"
SURROGATE = re.compile("[\ud800-\udfff]")


class Redactor:
    """Masks the values of secret-looking environment variables, and passwords in URLs."""

    def __init__(self, variables: Iterable[str] = (), literally: Iterable[str] = ()) -> None:
        names = {*variables, *(name for name, value in os.environ.items() if _is_secret(name, value))}
        values = {os.environ.get(name, "").strip() for name in names}
        secrets = {v for v in values if len(v) >= SHORTEST_SECRET} | set(filter(None, literally))
        # A model's reply, or a tool's result, is often JSON itself.
        self._secrets = sorted(secrets | set(map(_escape, secrets)), key=len, reverse=True)
        self._escaped = set(map(_escape, self._secrets))

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return URL_PASSWORD.sub(MASK, text) if "://" in text else text

    def within[T](self, record: T) -> T:
        """Masks every string in dataclasses, lists and dicts, however nested.

        It also replaces half of a surrogate pair, which a model can emit and UTF-8 cannot hold.
        """
        text = json.dumps(record, ensure_ascii=False, default=vars)  # one quick search, which seldom finds anything
        needs_work = "://" in text or any(secret in text for secret in self._escaped) or _has_surrogate(text)
        return cast(T, self._rewrite(record)) if needs_work else record

    def _rewrite(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return value
        if isinstance(value, str):
            return SURROGATE.sub("?", self(value))
        if isinstance(value, dict):
            return {self._rewrite(name): self._rewrite(part) for name, part in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self._rewrite, value))
        if is_dataclass(value):
            return replace(cast(Any, value), **{name: self._rewrite_field(part) for name, part in vars(value).items()})
        return MASK if isinstance(value, int) and str(value) in self._secrets else value

    def _rewrite_field(self, value: Any) -> Any:
        """A field that is a number is one of our own counts, never a key."""
        return value if isinstance(value, int) else self._rewrite(value)


def _is_secret(name: str, value: str) -> bool:
    """The word KEY alone says little, as in PARTITION_KEY, so there the value decides."""
    if ABOUT_A_SECRET.search(name):
        return False
    return bool(SECRET_NAME.search(name)) or (
        "KEY" in name.upper() and not (len(value) < 32 and WORDS.fullmatch(value))
    )


def _has_surrogate(text: str) -> bool:
    return not text.isascii() and SURROGATE.search(text) is not None


def _escape(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]

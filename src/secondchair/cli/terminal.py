"""Prints text as text: a ticket can hold neither markup nor escape codes."""

import json
import re

from rich.console import Console
from rich.text import Text

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)


def plain(text: str, style: str = "") -> Text:
    return Text(CONTROL.sub("�", text), style)


def say(text: str = "", style: str = "") -> None:
    out.print(plain(text, style), soft_wrap=True)


def warn(text: str, style: str = "") -> None:
    err.print(plain(text, style), soft_wrap=True)


def say_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))

"""Numbers and names as people read them."""

import re

from secondchair.hashing import digest


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(rate: float | None, digits: int = 1) -> str:
    """A rate that never rounds to 0% or 100% unless it is exactly that."""
    if rate is None:
        return "n/a"
    step = 10**-digits
    shown = min(max(rate * 100, step), 100 - step) if 0 < rate < 1 else rate * 100
    return f"{shown:.{digits}f}%"


def dollars(amount: float) -> str:
    return f"${amount:,.{2 if amount >= 0.1 else 4}f}"


def shorten(text: str, width: int = 60) -> str:
    """The start of a text, on one line."""
    line = " ".join(text[: width * 4].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-") or digest(name)

"""Finds and reads the values inside an action's arguments, an answer or a lookup's result."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal

from secondchair.amounts import parse_amount
from secondchair.cells import cell_text
from secondchair.names import fold

PREFIXED_ID = re.compile(r"[A-Z]{3}-?\d+")
"""Such as ORD-123, which would otherwise pass for a currency and a sum."""


def leaves(value: object, path: str = "") -> Iterator[tuple[str, object]]:
    """Each plain value with its dotted path. The items of a list share its path, and null is no value."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}" if path else str(key))
    elif isinstance(value, list | tuple | set):
        for inner in value:
            yield from leaves(inner, path)
    elif value is not None:
        yield path, value


def values_at(value: object, path: str) -> list[object]:
    return [found for place, found in leaves(value) if place == path]


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def read_number(value: object, mark: str = ".") -> float | None:
    """None unless it is a finite number, or text that spells one. `mark` settles text such as "1,234"."""
    if is_number(value):
        return number if math.isfinite(number := float(str(value))) else None
    if isinstance(value, str) and not PREFIXED_ID.fullmatch(text := value.strip()):
        for attempt in (mark, "," if mark == "." else "."):
            with suppress(ValueError):
                return None if (amount := parse_amount(text, attempt)) is None else float(amount)
    return None


def as_word(value: object) -> str:
    """A value as text, without its letter case and stray spaces."""
    return fold(cell_text(value))


def is_same(given: object, expected: object, mark: str = ".") -> bool:
    """Text must match to the letter, since it may be an id. A number matches any spelling of itself."""
    if cell_text(given).strip() == cell_text(expected).strip():
        return True
    if all(re.fullmatch(r"\d+", cell_text(value)) for value in (given, expected)):
        return False  # "007" is another id than "7", and a float cannot tell long ids apart
    return (number := read_number(given)) is not None and number == read_number(expected, mark)

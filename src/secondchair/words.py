"""Finds the words and numbers in a ticket's text."""

import re

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
NUMBER = re.compile(r"[$€£¥]? ?(-?)[$€£¥]?(\d{1,3}(?:[,. ]\d{3}){1,5}|\d{1,18})(?:[.,]\d{1,2})?(?: ?[$€£¥]| [A-Z]{3})?")


def words(text: str) -> list[str]:
    """Thai, Japanese and Chinese put no spaces between words, so there each character is one."""
    return WORD.findall(text.casefold())


def whole_number(cell: str) -> int | None:
    """The whole part of a cell that is a number, perhaps with a currency. An id such as O-123 is none."""
    found = NUMBER.fullmatch(cell)
    return int(found[1] + re.sub(r"\D", "", found[2])) if found else None

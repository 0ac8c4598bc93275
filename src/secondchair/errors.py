"""Failures that are shown to the user as they are: where, what, and what to do."""

from collections.abc import Iterable
from difflib import get_close_matches


class SecondchairError(Exception):
    """The job could not be done."""

    exit_code = 1


class ConfigError(SecondchairError):
    """The config or the command line is wrong."""

    exit_code = 2


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists them."""
    by_spelling = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(wrong.casefold(), by_spelling, n=1):
        return f'Did you mean "{by_spelling[near[0]]}"?'
    if not by_spelling:
        return "There are none yet."
    listed = ", ".join(list(by_spelling.values())[:30])
    return f"Choose from: {listed}{', ...' if len(by_spelling) > 30 else '.'}"

"""Failures that are shown to the user as they are: where, what, and what to do."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from string.templatelib import Interpolation, Template
from typing import Self

WITHHELD = "[withheld]"


class SecondchairError(Exception):
    """The job could not be done.

    A message that may quote a ticket is a t-string, with those values marked: `t"{cell:private} is not a date."`
    """

    exit_code = 1

    def __init__(self, message: str | Template = "") -> None:
        super().__init__(_render(message, withhold=False))
        self.for_logs = _render(message, withhold=True)
        """The message without its private values: all that Prefect, a webhook or a service's log is told."""

    def rewritten(self, change: Callable[[str], str]) -> Self:
        """The same error, with both forms of its message changed."""
        error = type(self)(change(str(self)))
        error.for_logs = change(self.for_logs)
        return error


class ConfigError(SecondchairError):
    """The config or the command line is wrong."""

    exit_code = 2


def _render(message: str | Template, *, withhold: bool) -> str:
    def text(part: str | Interpolation[object]) -> str:
        if isinstance(part, str):
            return part
        if part.format_spec == "private":
            return WITHHELD if withhold and part.value else str(part.value)
        return format(part.value, part.format_spec)

    return message if isinstance(message, str) else "".join(map(text, message))


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists them."""
    by_spelling = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(wrong.casefold(), by_spelling, n=1):
        return f'Did you mean "{by_spelling[near[0]]}"?'
    if not by_spelling:
        return "There are none yet."
    listed = ", ".join(list(by_spelling.values())[:30])
    return f"Choose from: {listed}{', ...' if len(by_spelling) > 30 else '.'}"


def missing_extra(what: str, extra: str) -> ConfigError:
    return ConfigError(
        f"{what} needs the {extra} extra. Install Secondchair again from its checkout as you did before, with "
        f'".[{extra}]" '
        'in place of ".".'
    )

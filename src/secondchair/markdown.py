"""Markdown in which users' text stays text: `markdown(t"**{name}**")`."""

import re
from collections.abc import Iterable
from string.templatelib import Interpolation, Template

PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


class Markdown(str):
    """Text that is safe to render, and so is not escaped again."""


def markdown(template: Template) -> Markdown:
    """Only the template's own text is markup. Every value in it is escaped, unless it is Markdown already."""
    return Markdown("".join(part if isinstance(part, str) else _interpolate(part) for part in template))


def literal(text: str) -> Markdown:
    """Shows the text as it is, on one line: no link, image, formula or HTML."""
    return text if isinstance(text, Markdown) else Markdown(PUNCTUATION.sub(r"\\\1", re.sub(r"\s+", " ", text)))


def with_code(message: str) -> Markdown:
    """One of our own messages: what it has between backticks is shown as code, and the rest as it is."""
    pieces = re.split(r"(`[^`\n]+`)", message)
    return Markdown("".join(piece if is_code % 2 else literal(piece) for is_code, piece in enumerate(pieces)))


def joined(separator: str, parts: Iterable[str]) -> Markdown:
    """The separator is markup, and the parts are escaped like a template's values."""
    return Markdown(separator.join(map(literal, parts)))


def _interpolate(part: Interpolation[object]) -> Markdown:
    return literal(part.value if isinstance(part.value, Markdown) else format(part.value, part.format_spec))

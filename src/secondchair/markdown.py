"""Markdown in which users' text stays text: `markdown(t"**{name}**")`."""

import re
from string.templatelib import Interpolation, Template

PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
SUBSTITUTED = re.compile(r"(?<=:)(?=[^\s\d])|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.I)
"""Inside what renderers turn into a link, an emoji or an arrow, escaped or not."""
JOINER = "\u2060"
"""It cannot be seen."""


class Markdown(str):
    """Text that is safe to render, and so is not escaped again."""


def markdown(template: Template) -> Markdown:
    """Only the template's own text is markup. Every value in it is escaped, unless it is Markdown already."""
    return Markdown("".join(part if isinstance(part, str) else _interpolate(part) for part in template))


def literal(text: str) -> Markdown:
    """Shows the text as it is, on one line: no link, image, formula or HTML."""
    if isinstance(text, Markdown):
        return text
    return Markdown(PUNCTUATION.sub(r"\\\1", SUBSTITUTED.sub(JOINER, re.sub(r"\s+", " ", text))))


def _interpolate(part: Interpolation[object]) -> Markdown:
    return literal(part.value if isinstance(part.value, Markdown) else format(part.value, part.format_spec))

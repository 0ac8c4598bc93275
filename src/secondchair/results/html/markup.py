"""HTML in which users' text stays text: `html(t"<b>{name}</b>")`."""

import re
from collections.abc import Iterable
from string.templatelib import Interpolation, Template

from markupsafe import Markup, escape


def html(template: Template) -> Markup:
    """Only the template's own text is markup. Every value in it is escaped, unless it is Markup already."""
    return Markup("".join(part if isinstance(part, str) else _interpolate(part) for part in template))


def joined(parts: Iterable[str], separator: str = "") -> Markup:
    return escape(separator).join(parts)


def with_code(message: str) -> Markup:
    """One of our own messages: what it has between backticks is shown as code, and its lines are kept."""
    pieces = re.split(r"`([^`\n]+)`", message)
    shown = joined(html(t"<code>{piece}</code>") if is_code % 2 else piece for is_code, piece in enumerate(pieces))
    return shown.replace("\n", Markup("<br>"))


def _interpolate(part: Interpolation[object]) -> str:
    return escape(part.value if isinstance(part.value, Markup) else format(part.value, part.format_spec))

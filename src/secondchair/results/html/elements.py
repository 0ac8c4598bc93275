"""The small pieces that pages and the report are made of. style.css gives them their look."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Literal, NamedTuple, Protocol

from markupsafe import Markup

from secondchair.results.html.markup import html, joined

STYLE = Markup(files(__package__).joinpath("style.css").read_text("utf-8"))

type Tone = Literal["good", "bad", "open", "plain"]


class Link(Protocol):
    def __call__(self, label: str | int, /, **filters: object) -> str:
        """The label, leading to the tickets that these fields of a Selection select."""


def no_link(label: str | int, /, **filters: object) -> str:
    return f"{label:,}" if isinstance(label, int) else label


class Figure(NamedTuple):
    label: str
    value: str
    about: str = ""


class Row(NamedTuple):
    cells: Sequence[str]
    more: str = ""
    """Shown across the table once a `disclosure` in the row is opened."""


def figures(shown: Iterable[Figure]) -> Markup:
    cards = (html(t"<div><dt>{f.label}</dt><dd><b>{f.value}</b><small>{f.about}</small></dd></div>") for f in shown)
    return html(t'<dl class="figures">{joined(cards)}</dl>')


def table(headings: Sequence[str], rows: Iterable[Row | Sequence[str]], kind: str = "stacks") -> Markup:
    """On a narrow screen, each row of the usual kind becomes a card."""

    def drawn(row: Row) -> Markup:
        cells = (html(t'<td data-label="{name}">{cell}</td>') for name, cell in zip(headings, row.cells, strict=True))
        more = html(t'<tr class="more"><td colspan="{len(headings)}">{row.more}</td></tr>') if row.more else ""
        return html(t"<tr>{joined(cells)}</tr>{more}")

    head = joined(html(t'<th scope="col">{name}</th>') for name in headings)
    body = joined(drawn(row if isinstance(row, Row) else Row(row)) for row in rows)
    return html(t'<div class="table {kind}"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>')


def disclosure(summary: str, body: str = "", *, is_open: bool = False) -> Markup:
    return html(t"<details{' open' * is_open}><summary>{summary}</summary>{body}</details>")


def badge(text: str, tone: Tone) -> Markup:
    return html(t'<span class="badge {tone}">{text}</span>')


def notice(text: str, tone: Tone = "plain") -> Markup:
    return html(t'<div class="notice {tone}" role="status">{text}</div>')


def quiet(text: str) -> Markup:
    return html(t'<p class="quiet">{text}</p>')


def bullets(items: Iterable[str]) -> Markup:
    return html(t"<ul>{joined(html(t'<li>{item}</li>') for item in items)}</ul>")


def verbatim(text: str) -> Markup:
    """Whole, with its line breaks. A long one scrolls."""
    shown = html(t'<div class="verbatim" dir="auto">{text}</div>')
    return shown.replace("\n", Markup("&#10;"))  # or Streamlit would dedent it


def number(value: float | None, shape: str = ",.1f") -> str:
    return "n/a" if value is None else format(value, shape)

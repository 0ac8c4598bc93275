"""A page of tickets, each leading to its own."""

from datetime import datetime
from decimal import Decimal

from markupsafe import Markup

from secondchair.dashboard.components.filters import pagination
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import count, shorten
from secondchair.records import Outcome
from secondchair.results.html.elements import quiet
from secondchair.results.html.markup import html, joined
from secondchair.results.labels import LEFT_OUT, REASONS
from secondchair.warehouse.listings import PAGE_SIZE, Listed, Listing


def ticket_list(view: View, found: Listing, **parameters: object) -> None:
    """`parameters` are passed on to each ticket's page."""
    if not found.total:
        show(quiet("There is no such ticket."))
        return
    show(
        quiet(f"{count(found.total, 'ticket')}, largest amounts first, then newest."),
        ticket_rows(view, found.rows, **parameters),
    )
    pagination(found.total, PAGE_SIZE)


def ticket_rows(view: View, rows: list[Listed], **parameters: object) -> Markup:
    def drawn(row: Listed) -> Markup:
        head = html(t'<span class="id">{shorten(row.ticket_id, 40)}</span> · {_decisions(row)}')
        about = joined([*facts(row.dated, row.amount), shorten(row.preview, 160)], " · ")
        return html(t'<a href="{view.url("ticket", id=row.ticket_id, **parameters)}">{head}<small>{about}</small></a>')

    return html(t'<div class="tickets">{joined(map(drawn, rows))}</div>')


def facts(dated: datetime | None, amount: Decimal | None) -> list[str]:
    return [*([f"{dated:%-d %b %Y}"] if dated else []), *([] if amount is None else [f"{amount:,.2f}"])]


def _decisions(row: Listed) -> Markup:
    person = html(t"<b>{shorten(row.human_decision, 40)}</b>")
    if row.outcome == "left_out":
        return html(t"Person: {person}. {LEFT_OUT[row.reason or '']}.")
    undecided = (
        "not replayed" if row.outcome == Outcome.PENDING else REASONS.get(row.reason or "", "no decision").lower()
    )
    part = ", but a part differs" * (row.outcome == Outcome.DISAGREE and row.agent_decision == row.human_decision)
    return html(t"Team: <b>{shorten(row.agent_decision or undecided, 40)}</b>, person: {person}{part}")

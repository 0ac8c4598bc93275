"""Every reviewer's latest ruling on each ticket."""

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import count
from secondchair.results.html.elements import badge, quiet, table
from secondchair.results.html.markup import html
from secondchair.results.labels import RULINGS
from secondchair.warehouse.reviews import PAGE_SIZE, Review, ReviewSelection


def ruling_list(view: View) -> None:
    reviewing = view.results.reviewing
    with st.grid(4, min_column_width=150, vertical_alignment="bottom"):
        filters.search("An id, or words of a note")
        filters.choose("Reviewer", "by", reviewing.reviewers())
        filters.choose("Ruling", "ruling", RULINGS)
        filters.tick("Severe only", "severe")
    rows, total = reviewing.rulings(filters.from_url(ReviewSelection))
    if not total:
        show(quiet("There is no such ruling."))
        return
    show(
        quiet(f"{count(total, 'ruling')}, newest first. Each reviewer can change their own."),
        table(["Ticket", "Ruling", "Note", "By", ""], (_row(view, review) for review in rows)),
    )
    filters.pagination(total, PAGE_SIZE)


def _row(view: View, review: Review) -> list[str]:
    return [
        view.link_to("ticket", review.ticket_id, id=review.ticket_id),
        html(t"{RULINGS[review.ruling]} {badge('Severe', 'bad') if review.severe else ''}"),
        review.note,
        html(t"{review.by}<small>{review.at:%-d %b %Y}</small>"),
        view.link_to("review", "Change", ticket=review.ticket_id),
    ]

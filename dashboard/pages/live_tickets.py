"""The tickets behind a figure of live traffic."""

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import count
from secondchair.names import slice_name
from secondchair.results.html.elements import quiet, table
from secondchair.results.labels import ROUTES
from secondchair.warehouse.traffic import PAGE_SIZE, ListedRoute, RouteSelection


def live_tickets_page(view: View) -> None:
    st.title("Live tickets", anchor=False)
    with st.container(width=300):
        filters.choose("What became of it", "result", ROUTES)
    selection = filters.from_url(RouteSelection)
    found = view.project.traffic.routes(selection)
    of_slice = f" in {slice_name(selection.segment, selection.decision or '')}" if selection.segment else ""
    since = f" since {selection.since:%-d %b %Y %H:%M} UTC" * ("since" in st.query_params)
    show(
        quiet(
            f"{count(found.total, 'ticket')}{' handed to people' * selection.to_people}{of_slice}{since}, newest first."
        )
    )
    if found.rows:
        show(
            table(
                ["Ticket", "When (UTC)", "Slice", "What became of it", "Paid"],
                (_row(view, row) for row in found.rows),
            )
        )
    filters.pagination(found.total, PAGE_SIZE)


def _row(view: View, route: ListedRoute) -> list[str]:
    return [
        view.link_to("ticket", route.ticket_id, id=route.ticket_id, version=route.version),
        f"{route.at:%-d %b %H:%M}",
        slice_name(route.segment, route.decision) if route.decision else route.segment,
        ROUTES.get(route.result, route.result),
        "" if route.paid is None else f"{route.paid:,.2f}",
    ]

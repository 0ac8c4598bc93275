"""What production has done lately."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import percent
from secondchair.results.html.elements import Figure, Link, figures, quiet, table
from secondchair.results.labels import ROUTES
from secondchair.results.live_traffic import Routes
from secondchair.warehouse.connection import today
from secondchair.warehouse.traffic import EXECUTED, UNFINISHED, RouteSelection

PERIODS = {"1": "Today (UTC)", "7": "The last 7 days", "30": "The last 30 days"}


def live_traffic(view: View, *, has_permit: bool) -> None:
    days = int(asked if (asked := st.query_params.get("days", "")) in PERIODS else "7")
    since = today() - timedelta(days - 1)
    found = view.project.traffic.routes(RouteSelection(since=since))
    if not (found.total or has_permit):
        return
    link = partial(view.link_to, "live-tickets", since=since)
    with st.card("Live traffic"):
        with st.container(width=200):
            filters.choose("Period", "days", PERIODS, str(days))
        if not found.total:
            show(quiet("Production has sent no ticket in this period."))
            return
        sums, reasons = st.columns([3, 2], gap="medium")
        with sums:
            show(figures(_figures(found, link)))
        with reasons:
            rows = [
                [ROUTES.get(row.result, row.result), link(row.tickets, result=row.result)] for row in found.to_people
            ]
            show(table(["Why handed to people", "Tickets"], rows, "pairs") if rows else "")


def _figures(found: Routes, link: Link) -> Iterator[Figure]:
    (_, executed, paid), handed = found.executed, sum(row.tickets for row in found.to_people)
    yield Figure("Executed", link(executed, result=EXECUTED), f"{percent(executed / found.total)} of {found.total:,}.")
    if paid is not None:
        yield Figure("Paid", link(f"{paid:,.2f}", result=EXECUTED), "The sums that the team gave.")
    yield Figure("Handed to people", link(handed, to_people=True), f"{percent(handed / found.total)}.")
    yield Figure("Did not finish", link(found.total - executed - handed, result=UNFINISHED), "Or still under way.")

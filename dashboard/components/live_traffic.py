"""What production has done lately."""

from datetime import timedelta
from functools import partial

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import percent
from secondchair.results.html.elements import Figure, figures, number, quiet, table
from secondchair.results.labels import ROUTES
from secondchair.warehouse.connection import now
from secondchair.warehouse.traffic import EXECUTED, UNFINISHED, RouteSelection

PERIODS = {"1": "Today (UTC)", "7": "The last 7 days", "30": "The last 30 days"}


def live_traffic(view: View, *, has_permit: bool) -> None:
    days = int(asked if (asked := st.query_params.get("days", "")) in PERIODS else "7")
    since = now().replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days - 1)
    found = view.project.traffic.routes(RouteSelection(since=since))
    if not (found.total or has_permit):
        return
    link = partial(view.link_to, "live-tickets", since=since)
    executed, handed = found.executed, sum(row.tickets for row in found.to_people)
    with st.card("Live traffic"):
        with st.container(width=200):
            filters.choose("Period", "days", PERIODS, str(days))
        if not found.total:
            show(quiet("Production has sent no ticket in this period."))
            return
        sums, reasons = st.columns([3, 2], gap="medium")
        with sums:
            show(
                figures(
                    [
                        Figure(
                            "Executed",
                            link(executed.tickets, result=EXECUTED),
                            f"{percent(executed.tickets / found.total)} of {found.total:,}.",
                        ),
                        Figure(
                            "Paid",
                            link(number(executed.paid or 0, ",.2f"), result=EXECUTED),
                            "The sums that the team gave.",
                        ),
                        Figure("Handed to people", link(handed, to_people=True), f"{percent(handed / found.total)}."),
                        Figure(
                            "Did not finish",
                            link(found.total - executed.tickets - handed, result=UNFINISHED),
                            "Or still under way.",
                        ),
                    ]
                )
            )
        with reasons:
            rows = (
                [ROUTES.get(row.result, row.result), link(row.tickets, result=row.result)] for row in found.to_people
            )
            show(table(["Why handed to people", "Tickets"], rows, "pairs") if handed else "")

"""The review queue: it hands out one ticket at a time, and says truly why there is none."""

from dataclasses import replace
from functools import partial

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.components.ruling_form import RulingForm
from secondchair.dashboard.reservations import Reservations
from secondchair.dashboard.view import View
from secondchair.formatting import count
from secondchair.results.html.elements import notice, quiet
from secondchair.results.labels import SIDES
from secondchair.warehouse.selection import Selection

RESERVED = Reservations()


def review_queue(view: View) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = view.visitor.ask_name()
        filters.search("Words, or part of an id")
        filters.choose("Segment", "segment", view.remembered("segments", view.project.overview.segments))
        filters.choose("If automated", "scope", SIDES)
    view.show_notice("review")
    skipped, status = view.session.skipped[view.results.version], st.container()
    if not (ticket_id := st.query_params.get("ticket")):
        with status:
            ticket_id = _next(view, name, skipped)
    if ticket_id and (found := view.results.ticket(ticket_id)) and found.run and found.run.decision:
        RulingForm(view, found, found.run, partial(skipped.add, ticket_id)).draw()
    elif ticket_id:
        show(notice("This version has no decision on that ticket to review."))


def _next(view: View, name: str, skipped: set[str]) -> str | None:
    if (selection := filters.from_url(Selection)).scope:
        selection = replace(selection, ready=view.readiness.ready_cutoffs)
    passed_over, queue = skipped | RESERVED.of_others(name), partial(view.results.reviewing.queue, selection)
    waiting = view.remembered(f"queue {selection} {sorted(passed_over)}", partial(queue, passed_over))
    if chosen := RESERVED.take(name, waiting.next):
        show(
            quiet(f"{count(waiting.total, 'ticket')} left: disagreements, largest amounts first, and a few agreements.")
        )
        return chosen
    with_others = queue(skipped).total
    passed = queue().total - with_others
    left = [f"you skipped {passed:,}"] * bool(passed) + [f"other reviewers have {with_others:,} open"] * bool(
        with_others
    )
    if left:
        show(notice(f"Not every ticket is reviewed: {', and '.join(left)}.", "open"))
    elif selection == Selection():
        show(
            notice(
                "Every disagreement is reviewed."
                if view.readiness.disagree
                else "The team has not differed from people.",
                "good",
            )
        )
    else:
        show(notice("No ticket that matches is waiting for a review."))
    if passed:
        st.button("Bring back the skipped tickets", on_click=skipped.clear)
    return None

"""Collects blind second decisions on a random sample, which show how often people agree with each other."""

from functools import partial

import streamlit as st

from secondchair.dashboard.components.layout import show
from secondchair.dashboard.reservations import Reservations
from secondchair.dashboard.view import View
from secondchair.errors import SecondchairError
from secondchair.formatting import count
from secondchair.records import Ticket
from secondchair.results.html.elements import notice, quiet, verbatim

RESERVED = Reservations()
PLACE = "second"
USUAL_SIZE = 200
ABOUT = (
    "Decide each ticket as if it were new. You are not shown what anyone else chose, and your first answer stands. "
    "Once any are answered, the unanswered count as people agreeing, so finish the sample."
)


def second_decisions(view: View) -> None:
    show(quiet(ABOUT))
    name, skipped = view.visitor.ask_name(), view.session.skipped[PLACE]
    sample = view.results.reviewing.sample(name, skipped | RESERVED.of_others(name))
    view.show_notice(PLACE)
    show(f"{sample.answered:,} answered, {sample.waiting:,} waiting.")
    tickets = {ticket.id: ticket for ticket in sample.next}
    if chosen := RESERVED.take(name, list(tickets)):
        _ask(view, tickets[chosen])
        return
    if sample.waiting:
        show(
            notice("The rest are for someone else: you skipped or reviewed them, or a colleague has them open.", "open")
        )
        if skipped:
            st.button("Bring back the skipped tickets", on_click=skipped.clear)
    _offer_to_draw(view)


def _ask(view: View, ticket: Ticket) -> None:
    """Choosing and saving are two steps, so that a double click cannot answer the following ticket."""
    key = f"second decision {ticket.id}"

    def save(decision: str | None, name: str) -> None:
        if not (decision and name):
            raise SecondchairError("Choose a decision first." if name else "Enter your name first.")
        view.session.notice = None
        view.results.reviewing.decide_second(ticket.id, decision, by=name)

    def on_save() -> None:
        view.session.act(PLACE, partial(save, st.session_state.get(key), view.visitor.name))

    text, answer = st.columns([3, 2], border=True)
    with text:
        show(verbatim(ticket.render()))
    with answer:
        st.selectbox("Your decision", view.project.overview.decisions(), None, key=key, placeholder="Choose one")
        with st.container(horizontal=True):
            st.button("Save, and next", f"save {key}", on_click=on_save, type="primary")
            st.button(
                "Skip", f"skip {key}", on_click=partial(view.session.skipped[PLACE].add, ticket.id), type="tertiary"
            )


def _offer_to_draw(view: View) -> None:
    def draw(size: int, fresh: bool) -> str:
        return f"{count(view.results.reviewing.draw_sample(size, fresh=fresh), 'ticket is', 'tickets are')} drawn."

    with st.form("draw", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        size = st.number_input("Tickets to draw", value=USUAL_SIZE, step=50, width=200)
        fresh = view.readiness.fresh is not None and st.checkbox("Only fresh tickets")
        if st.form_submit_button("Draw a sample"):
            view.session.act(PLACE, partial(draw, size, fresh))
            st.rerun()

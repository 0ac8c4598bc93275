"""The routes whose actions did not finish, which a person checks and settles."""

from functools import partial

import streamlit as st

from secondchair.dashboard.components.filters import ROWS, one_page, pagination
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.view import View
from secondchair.formatting import count
from secondchair.results.html.elements import table

PLACE = "settle"
ABOUT = "A person must check what was done. One that changed in the last minutes may only be under way."


def unfinished(view: View) -> None:
    view.show_notice(PLACE)
    if not (claims := view.project.unfinished()):
        return
    with st.card(f"Actions that did not finish: {count(len(claims), 'ticket')}", caption=ABOUT):
        shown = one_page(claims, "unfinished_page")
        rows = ([view.link_to("ticket", c.ticket_id, id=c.ticket_id), f"{c.at:%-d %b %H:%M}", c.summary] for c in shown)
        show(table(["Ticket", "When (UTC)", "What is known"], rows))
        pagination(len(claims), ROWS, "unfinished_page")
        if view.visitor.may_approve:
            with st.container(horizontal=True, vertical_alignment="bottom"):
                st.selectbox("Checked", [c.ticket_id for c in shown], None, key=PLACE, placeholder="Pick a ticket")
                st.button("Settle", on_click=_on_settle, args=(view,))


def _on_settle(view: View) -> None:
    if ticket_id := st.session_state.get(PLACE):
        view.session.act(PLACE, partial(_settle, view, ticket_id, view.visitor.name))


def _settle(view: View, ticket_id: str, by: str) -> str:
    if any(claim.ticket_id == ticket_id for claim in view.project.unfinished()):
        view.project.settle(ticket_id, by=by)
    return f"{ticket_id} is settled."

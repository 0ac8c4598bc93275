"""One ticket, with what one version did on it, or two side by side."""

import streamlit as st

from secondchair.dashboard.components.layout import show
from secondchair.dashboard.components.ticket_card import rulings, ticket_text
from secondchair.dashboard.view import View
from secondchair.results.html.elements import notice, quiet
from secondchair.results.html.markup import html
from secondchair.results.html.transcript import transcript
from secondchair.results.labels import LEFT_OUT
from secondchair.results.version_results import VersionResults
from secondchair.warehouse.ticket_detail import TeamRun, TicketDetail

NOT_IMPORTED = "No imported ticket has this id. One from live traffic appears once it is in an export."


def ticket_page(view: View) -> None:
    st.title("Ticket", anchor=False)
    ticket_id, results = st.query_params.get("id", ""), view.results_in_url()
    if (found := results.ticket(ticket_id)) is None:
        show(notice(html(t"<b>{ticket_id}</b> {NOT_IMPORTED}")))
        if run := results.live_run(ticket_id):
            _run("What the team did", run)
    elif old := st.query_params.get("old"):
        _ticket(view, results, found)
        before = view.project.results(old).ticket(ticket_id)
        left, right = st.columns(2)
        with left:
            _run("The old version", before.run if before else None)
        with right:
            _run("The new version", found.run)
    else:
        left, right = st.columns([2, 3])
        with left:
            _ticket(view, results, found)
        with right:
            _run("What the team did", found.run)


def _ticket(view: View, results: VersionResults, found: TicketDetail) -> None:
    with st.card("The ticket, as the team sees it"):
        left_out = quiet(f"Not counted: {LEFT_OUT[found.left_out].lower()}.") if found.left_out else ""
        decided = html(t"<p>The recorded decision: <b>{found.human_decision}</b></p>")
        show(ticket_text(found), decided, left_out, rulings(results.reviewing.of_ticket(found.ticket.id)))
        if found.run and found.run.decision and not found.left_out and results.version == view.results.version:
            show(view.link_to("review", "Review it", ticket=found.ticket.id))


def _run(heading: str, run: TeamRun | None) -> None:
    with st.card(heading):
        show(transcript(run) if run else quiet("This version has not run on it."))

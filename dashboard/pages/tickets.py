"""The tickets behind any number, and the filters that the review queue shares."""

from dataclasses import replace

import streamlit as st

from secondchair.dashboard.components.filters import choose, filters
from secondchair.dashboard.components.ticket_list import listing
from secondchair.dashboard.view import View
from secondchair.records import Failure, Outcome, Reason


def tickets_page(view: View) -> None:
    st.title("Tickets", anchor=False)
    if all(entry.version != view.results.version for entry in view.project.overview.versions()) and view.is_empty():
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selection = filters(view)
        outcome = choose("Outcome", "outcome", [o.value for o in Outcome if o is not Outcome.PENDING])
        selection = replace(
            selection,
            decision=choose("The team chose", "decision", view.project.overview.decisions()),
            human=choose(
                "People chose", "human", view.remembered("human decisions", view.project.overview.human_decisions)
            ),
            outcome=Outcome(outcome) if outcome else None,
            reason=choose("Why undecided", "reason", [reason.value for reason in (*Reason, *Failure)]),
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selection = replace(selection, fresh=st.checkbox("Fresh only", key="fresh", bind="query-params"))
        if st.checkbox("Ready slices only", key="ready", bind="query-params"):
            selection = replace(selection, slices=tuple((s.segment, s.decision) for s in view.readiness.ready))
        with st.container(width=160):
            if side := choose("Scope", "scope", ["in", "out"]):
                selection = replace(selection, in_scope=side == "in")
    listing(view, view.results, lambda page: view.results.tickets(replace(selection, page=page)), str(selection))

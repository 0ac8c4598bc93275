"""The tickets behind any number, and the filters that the review queue shares."""

from dataclasses import replace

import streamlit as st

from secondchair.dashboard.tickets import listing
from secondchair.dashboard.view import View
from secondchair.records import Failure, Outcome, Reason
from secondchair.warehouse.browsing import Selection


def tickets_page(view: View) -> None:
    st.title("Tickets", anchor=False)
    if all(entry.version != view.insight.version for entry in view.project.overview.versions()) and view.is_empty():
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        selection = filters(view)
        outcome = _choose("Outcome", "outcome", [o.value for o in Outcome if o is not Outcome.PENDING])
        selection = replace(
            selection,
            decision=_choose("The team chose", "decision", view.project.overview.decisions()),
            human=_choose("People chose", "human", view.project.overview.decisions()),
            outcome=Outcome(outcome) if outcome else None,
            reason=_choose("Why undecided", "reason", [reason.value for reason in (*Reason, *Failure)]),
        )
    with st.container(horizontal=True):
        selection = replace(selection, fresh=st.checkbox("Fresh only", key="fresh", bind="query-params"))
        if st.checkbox("Ready slices only", key="ready", bind="query-params"):
            selection = replace(selection, slices=tuple((s.segment, s.decision) for s in view.readiness.ready))
    listing(view, view.insight, lambda page: view.insight.tickets(replace(selection, page=page)), str(selection))


def filters(view: View) -> Selection:
    search = st.text_input("Search", key="search", bind="query-params", placeholder="Words, or an id", max_chars=200)
    return Selection(search=search, segment=_choose("Segment", "segment", view.project.overview.segments()))


def _choose(label: str, key: str, options: list[str]) -> str | None:
    return st.selectbox(label, options, index=None, placeholder="Any", key=key, bind="query-params")

"""The tickets behind any number."""

from dataclasses import replace
from functools import partial

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.components.ticket_list import ticket_list, ticket_rows
from secondchair.dashboard.view import View
from secondchair.formatting import count
from secondchair.readiness.result import Readiness
from secondchair.results.html.elements import quiet
from secondchair.results.html.markup import html
from secondchair.results.labels import LEFT_OUT, OUTCOMES, REASONS, SIDES
from secondchair.warehouse.listings import Listing
from secondchair.warehouse.selection import Selection

FROM_LINKS = {
    "score": "within its slice's scope",
    "since": "from {:%-d %b %Y}",
    "until": "before {:%-d %b %Y}",
    "after_import": "since the approval",
    "part": "where {} differs",
    "stop": "that stopped with: {}",
    "fresh": "that are fresh",
    "answered": "that the team answered",
    "second_differs": "on which a second person differed",
    "tool_failed": "with a failed tool call",
}
"""The filters that have no control, since only a link sets them."""
LEFT_OUT_SHOWN = 5


def tickets_page(view: View) -> None:
    st.title("Tickets", anchor=False)
    results, overview = view.results_in_url(), view.project.overview
    if results.version == view.results.version and view.has_never_run():
        return
    with st.grid(4, min_column_width=150):
        filters.search("Words, or part of an id")
        filters.choose("Segment", "segment", view.remembered("segments", overview.segments))
        filters.choose("The team chose", "decision", view.remembered("decisions", overview.decisions))
        filters.choose("People chose", "human", view.remembered("human decisions", overview.human_decisions))
        filters.choose("Outcome", "outcome", OUTCOMES)
        filters.choose("Why not decided", "reason", REASONS)
        filters.choose("If automated", "scope", SIDES)
        filters.choose("Not counted", "left_out", LEFT_OUT | {"any": "For any reason"})
    selection = filters.from_url(Selection)
    if selection.scope:
        selection = replace(selection, ready=_readiness(view).ready_cutoffs)
    if said := [words.format(value) for name, words in FROM_LINKS.items() if (value := getattr(selection, name))]:
        show(html(t"Only tickets {', '.join(said)}. {view.link('Clear all filters')}"))

    def listing(chosen: Selection) -> Listing:
        return view.remembered(f"{results.version} {chosen}", partial(results.tickets, chosen))

    version, found = st.query_params.get("version"), listing(selection)
    is_plain_search = selection.search and selection == Selection(search=selection.search)
    if is_plain_search and (others := listing(replace(selection, left_out="any"))).total:
        more = view.link(count(others.total, "ticket"), search=selection.search, left_out="any")
        show(quiet(html(t"Not counted as evidence: {more}.")), ticket_rows(view, others.rows[:LEFT_OUT_SHOWN]))
        if not found.total:
            return
    ticket_list(view, found, version=version)


def _readiness(view: View) -> Readiness:
    """At the bar that What if was trying, if the link came from there."""
    if bar := st.query_params.get("bar"):
        return next((found for value, found in view.at_each_bar.items() if str(value) == bar), view.readiness)
    return view.readiness

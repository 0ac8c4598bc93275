"""Two versions on the same tickets."""

from functools import partial

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.layout import show
from secondchair.dashboard.components.ticket_list import ticket_list
from secondchair.dashboard.view import View
from secondchair.formatting import percent
from secondchair.results.html.elements import Figure, figures, notice, quiet, table
from secondchair.results.html.markup import html


def compare_page(view: View) -> None:
    overview, title = view.project.overview, st.empty()
    known = {
        v.version: f"{v.team}, {v.first_run_at:%-d %b %H:%M} ({v.version[:8]})"
        for v in view.remembered("versions", overview.versions)
    }
    if len(known) < 2:
        title.title("Compare", anchor=False)
        show(notice("Once two versions have run, on practice tickets or in a backtest, this shows what changed."))
        return
    with st.grid(3, min_column_width=200, vertical_alignment="bottom"):
        old, new = (
            filters.choose(name.title(), name, known, list(known)[at]) or "" for name, at in (("old", -2), ("new", -1))
        )
        practice = bool(view.project.config.practice) and filters.tick("On the practice tickets", "practice")
    kind, page = st.query_params.get("show"), filters.page_number()
    compare = partial(overview.compare, old, new, practice=practice, fixed=kind == "fixed" if kind else None, page=page)
    found, listed = view.remembered(f"{old} against {new} {practice} {kind} {page}", compare)
    title.title(found.headline, anchor=False)
    if found.caution:
        show(notice(found.caution, "open"))
    show(html(t"<b>What changed:</b> {', '.join(found.changes) or 'nothing in the settings'}."))
    if not found.tickets:
        return
    link = partial(view.link_to, "compare", old=old, new=new, practice=practice)
    sums, sides = st.columns([5, 6], gap="medium")
    with sums:
        fixed = Figure(
            "Fixed",
            link(found.fixed, show="fixed"),
            f"Only the new one agrees with people: {percent(found.fixed / found.tickets)}.",
        )
        broken = Figure(
            "Broken",
            link(found.broken, show="broken"),
            f"Only the old one does: {percent(found.broken / found.tickets)}.",
        )
        show(figures([fixed, broken]))
    with sides:
        show(table(["On the tickets that both ran", "Old", "New"], found.figures, "pairs"))
    with st.container(width=200):
        filters.choose(
            "List the tickets", "show", {"broken": "Broken", "fixed": "Fixed"}, "broken" if found.broken else "fixed"
        )
    if listed.total:
        show(quiet("Open one to see both transcripts side by side."))
    ticket_list(view, listed, version=found.new.version, old=found.old.version)

"""Two versions on the same tickets."""

import streamlit as st

from secondchair.dashboard.components.layout import figures, table
from secondchair.dashboard.components.ticket_list import listing
from secondchair.dashboard.view import View
from secondchair.formatting import percent
from secondchair.markdown import markdown


def compare_page(view: View) -> None:
    known = {
        entry.version: f"{entry.team}, {entry.first_run_at:%d %b %H:%M} ({entry.version[:8]})"
        for entry in view.project.overview.versions()
    }
    title = st.container()
    if len(known) < 2:
        title.title("Compare", anchor=False)
        st.info("Once two versions have been backtested, this shows what changed and which agrees with people more.")
        return
    with st.container(horizontal=True):
        old, new = (
            st.selectbox(label, known, len(known) + offset, known.__getitem__, key=label.lower(), bind="query-params")
            for label, offset in (("Old", -2), ("New", -1))
        )
    found = view.remembered(f"{old} against {new}", lambda: view.project.compare(old, new))
    title.title(found.headline, anchor=False)
    if found.caution:
        st.warning(found.caution, icon=":material/warning:")
    st.markdown(markdown(t"**What changed:** {', '.join(found.changes) or 'nothing in the settings'}."))
    if not found.tickets:
        return
    sums, sides = st.columns([5, 6], gap="medium")
    with sums:
        figures(
            [
                (
                    "Fixed",
                    f"{found.fixed:,}",
                    f"Only the new one agrees with people: {percent(found.fixed / found.tickets)}.",
                ),
                ("Broken", f"{found.broken:,}", f"Only the old one does: {percent(found.broken / found.tickets)}."),
            ]
        )
    with sides:
        table(["On the tickets that both ran", "Old", "New"], found.figures)
    fixed = st.segmented_control(
        "List the tickets",
        [False, True],
        default=False,
        format_func=lambda fixed: "Fixed" if fixed else "Broken",
        key="show",
        bind="query-params",
    )
    if fixed is not None:
        listing(
            view,
            view.project.results(new),
            lambda page: view.project.overview.changed(old, new, fixed=fixed, page=page),
            f"{old} {new} {fixed}",
        )

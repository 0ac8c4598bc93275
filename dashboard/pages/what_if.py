"""What a confidence cut-off would do. No model is called, and no verdict changes."""

import streamlit as st

from secondchair.dashboard.components import charts
from secondchair.dashboard.components.layout import figures
from secondchair.dashboard.view import View
from secondchair.formatting import count, percent
from secondchair.readiness.cutoffs import GRID, Cutoff, safest


def what_if_page(view: View) -> None:
    st.title("What if the team decided only when it is sure?", anchor=False)
    st.caption("Answers under a confidence cut-off would go to people. Nothing here changes a verdict.")
    if view.is_empty():
        return
    if (bar := view.readiness.policy.fixed_bar) is None:
        st.info("Cut-offs can be tried only against a fixed bar, and this project's bar is a second person.")
        return
    policy, (left, right) = view.readiness.policy, st.columns([5, 6], gap="medium")
    with left:
        part = view.pick_slice("All slices that may be automated, together")
        about = f"cut-offs of {part and (part.segment, part.decision)}"
        points = view.remembered(about, lambda: view.results.what_if(view.readiness, part))
        best = safest(points)
        _advice(best, policy.min_confidence)
        value = st.select_slider("Try a cut-off", GRID, best.value if best else 0.0)
        tried = points[GRID.index(value)]
        proved = "proved above the bar" if tried.passes else "not proved above the bar"
        figures(
            [
                (
                    "Tickets it would decide",
                    percent(tried.coverage),
                    f"{count(tried.answered, 'ticket')}. People get the rest.",
                ),
                ("Agrees with people", percent(tried.consistency), f"At least {percent(tried.lower_bound)}: {proved}."),
            ]
        )
    with right.card(
        "Coverage against consistency", caption="Each point is a cut-off, with a line down to what is proved."
    ):
        if any(point.answered for point in points):
            st.altair_chart(charts.cutoffs(points, tried, bar))
        else:
            st.caption("The team has answered no such ticket.")


def _advice(best: Cutoff | None, present: float) -> None:
    if best is None:
        st.warning("No cut-off is proved to clear the bar here.", icon=":material/cancel:")
    elif best.value == 0 and present == 0:
        st.success("No cut-off is needed here: it clears the bar without one.", icon=":material/check_circle:")
    else:
        st.success(
            f"A cut-off of {best.value:g} is safe to adopt here, and keeps the most tickets.",
            icon=":material/check_circle:",
        )
        st.code(f"[policy]\nmin_confidence = {best.value:g}", language="toml")
    st.caption(
        f"The cut-off is now {present:g}. One applies to every slice, and each must still be ready by itself. Changing "
        "it needs no replay, but counts as a new attempt, which these figures allow for."
    )

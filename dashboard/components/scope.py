"""The readiness page's card on the scope: what is in it and what is not, and what else could be had."""

from functools import partial

import streamlit as st

from secondchair.dashboard.view import View
from secondchair.formatting import shorten
from secondchair.markdown import literal, markdown

SIDES = {"in": "In scope: the team decides", "out": "Left to people"}


def scope(view: View) -> None:
    if (estimates := view.readiness.estimates) is None:
        return
    about = "Learned from the practice tickets: the part of the queue on which people can be expected to agree."
    with st.card("The scope", caption=about):
        for column, (side, heading) in zip(st.columns(2, gap="large"), SIDES.items(), strict=True):
            rows = view.remembered(f"examples {side}", partial(view.results.examples, in_scope=side == "in"))
            column.markdown(markdown(t"**{heading}** ({view.link('see all', scope=side)})"))
            for row in rows:
                column.caption(markdown(t"**{shorten(row.agent_decision or '', 30)}:** {shorten(row.preview, 130)}"))
        st.markdown(literal(" ".join(estimates.sentences)))

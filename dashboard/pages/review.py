"""Where people take a second look at tickets."""

import streamlit as st

from secondchair.dashboard.components import filters
from secondchair.dashboard.components.patterns import patterns
from secondchair.dashboard.components.review_queue import review_queue
from secondchair.dashboard.components.ruling_list import ruling_list
from secondchair.dashboard.components.second_decisions import second_decisions
from secondchair.dashboard.view import View

TABS = {"Queue": review_queue, "Rulings": ruling_list, "Second decisions": second_decisions, "Patterns": patterns}


def review_page(view: View) -> None:
    st.title("Review", anchor=False)
    if not view.has_never_run():
        filters.tabs("part", TABS, view)

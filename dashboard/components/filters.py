"""The filters that the ticket list and the review queue share."""

import streamlit as st

from secondchair.dashboard.view import View
from secondchair.warehouse.listings import Selection


def filters(view: View) -> Selection:
    search = st.text_input("Search", key="search", bind="query-params", placeholder="Words, or an id", max_chars=200)
    return Selection(search=search, segment=choose("Segment", "segment", view.project.overview.segments()))


def choose(label: str, key: str, options: list[str]) -> str | None:
    return st.selectbox(label, options, index=None, placeholder="Any", key=key, bind="query-params")

"""The script that Streamlit runs. Its arguments are the config's path and the address that it listens on."""

import sys

import streamlit as st

from secondchair.config.paths import READER_IS_ELSEWHERE
from secondchair.dashboard.navigation import show
from secondchair.errors import SecondchairError
from secondchair.project import Project

# An emoji, because Streamlit fetches a Material page icon from Google.
st.set_page_config(page_title="Secondchair", page_icon="🪑", layout="wide")
try:
    with READER_IS_ELSEWHERE.set(True):
        show(Project.load(sys.argv[1]), sys.argv[2])
except SecondchairError as error:
    st.title("The project cannot be shown", anchor=False)
    st.write("Pass this on to whoever set it up. If it is not shown here, the readiness command prints it.")
    if st.session_state.get("admitted") or sys.argv[2] == "127.0.0.1":
        st.code(str(error), language=None, wrap_lines=True)

"""The script that Streamlit runs. Its one argument is the config's path."""

import sys

import streamlit as st

from secondchair.dashboard.readiness_page import readiness_page
from secondchair.errors import SecondchairError
from secondchair.project import Project

# An emoji, because Streamlit fetches a Material page icon from Google.
st.set_page_config(page_title="Secondchair", page_icon="🪑", layout="wide")
try:
    readiness_page(Project.load(sys.argv[1]))
except SecondchairError as error:
    st.error("The project cannot be shown. Pass this on to whoever set it up:")
    st.code(str(error), language=None, wrap_lines=True)

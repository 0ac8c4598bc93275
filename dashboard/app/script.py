"""The script that Streamlit runs. Its arguments are the config's path and the address that it listens on."""

import sys

import streamlit as st

from secondchair.config.paths import READER_IS_ELSEWHERE
from secondchair.dashboard.navigation import show_page

# An emoji, because Streamlit fetches a Material page icon from Google.
st.set_page_config(page_title="Secondchair", page_icon="🪑", layout="wide")
with READER_IS_ELSEWHERE.set(True):
    show_page(sys.argv[1], sys.argv[2])

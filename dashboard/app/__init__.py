"""Only the script and its theme. Streamlit would run the files of a pages/ folder beside them as scripts."""

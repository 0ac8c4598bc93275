"""The Streamlit app. It shows and collects; every figure comes from `Project`."""

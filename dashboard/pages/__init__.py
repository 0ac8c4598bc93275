"""One module for each page. `navigation.py` lists them."""

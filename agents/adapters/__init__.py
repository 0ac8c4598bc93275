"""One adapter for each kind of team. `interface.py` says what an adapter does, and `registry.py` lists them."""

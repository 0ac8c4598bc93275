"""The permit, and what production does with it. Nothing here loads a framework."""

"""Teams, and the worker processes that run them. The only place that imports AutoGen."""

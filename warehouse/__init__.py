"""The DuckDB file. The only place with SQL."""

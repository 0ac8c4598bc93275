"""The history tables that as_of tools answer from."""

from typing import Any

lazy import pandas as pd

from secondchair.warehouse.connection import Connection, register


def replace_all(db: Connection, tables: dict[str, pd.DataFrame]) -> None:
    db.execute("DELETE FROM histories")
    for tool, rows in tables.items():
        register(db, "history", rows.assign(position=range(len(rows))))
        db.execute("INSERT INTO histories BY NAME SELECT ? AS tool, * FROM history", [tool])


def table(db: Connection, tool: str) -> Any:
    """As Arrow, sorted by key and then by time."""
    query = "SELECT key, valid_from, valid_to, cells FROM histories WHERE tool = ? ORDER BY key, valid_from, position"
    rows: Any = db.sql(query, params=[tool]).to_arrow_table()
    return rows.combine_chunks()

"""Reads a column of the export out of the stored rows, however each file spelt its name."""

from secondchair.names import fold
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.engine import literal


def names(db: Connection) -> list[str]:
    """From one row of each file and import."""
    query = """
        SELECT DISTINCT unnest(json_keys(source_row)) FROM tickets
        WHERE rowid IN (SELECT max(rowid) FROM tickets WHERE text <> '' GROUP BY source_file, key_import) ORDER BY 1
    """
    return [name for (name,) in db.execute(query).fetchall()]


def cell_sql(db: Connection, column: str, row: str = "source_row") -> str:
    """SQL for a row's cell, which is null where the row has no such column."""
    spellings = dict.fromkeys([column, *(name for name in names(db) if fold(name) == fold(column))])
    pointers = (literal("/" + name.replace("~", "~0").replace("/", "~1")) for name in spellings)
    return f"coalesce({', '.join(f'json_extract_string({row}, {pointer})' for pointer in pointers)})"


def distinct(db: Connection, column: str, pattern: str = "", most: int | None = None) -> list[str]:
    """The column's different cells, or only those in which a regular expression is found."""
    cells = f"SELECT DISTINCT {cell_sql(db, column)} AS cell FROM tickets WHERE status IN ('decided', 'excluded')"
    query = f"FROM ({cells}) WHERE regexp_matches(cell, ?) LIMIT ?"
    return [cell for (cell,) in db.execute(query, [pattern, most]).fetchall()]

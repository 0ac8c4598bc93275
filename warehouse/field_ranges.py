"""The numbers that the tickets' visible fields have held."""

import json

from secondchair.values import read_number
from secondchair.warehouse.connection import Connection

NUMERIC_SHARE = 0.8


def numbers(db: Connection, field: str, mark: str) -> tuple[float, float, int, int] | None:
    """The least, the most, how many cells there are and how many different ones. None unless most are numbers."""
    pointer = "/" + field.replace("~", "~0").replace("/", "~1")
    query = """
        SELECT to_json(list(cell)), list(tickets) FROM (
            SELECT json_extract_string(fields, ?) AS cell, count() AS tickets FROM eligible
            WHERE length(cell) BETWEEN 1 AND 50 GROUP BY 1
        )
    """
    cells, tickets = db.execute(query, [pointer]).fetchall()[0]
    read = [(read_number(cell, mark), n) for cell, n in zip(json.loads(cells or "[]"), tickets or [], strict=True)]
    found = [(number, n) for number, n in read if number is not None]
    if (total := sum(n for _, n in found)) <= NUMERIC_SHARE * sum(tickets or []):
        return None
    return min(found)[0], max(found)[0], total, len(found)

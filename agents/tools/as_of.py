"""Answers a lookup from a history table, as the table stood at a given moment."""

import json
from bisect import bisect_left, bisect_right
from datetime import datetime
from typing import Any

import pyarrow as pa


def as_of(table: pa.Table, key: str, moment: datetime, *, many: bool) -> Any:
    """The latest row for the key or None; with `many`, all its rows so far. The table is sorted by key and time."""
    keys = table["key"]
    start = bisect_left(keys, key, key=lambda cell: cell.as_py())
    stop = bisect_right(keys, key, lo=start, key=lambda cell: cell.as_py())
    begun = [row for row in table.slice(start, stop - start).to_pylist() if row["valid_from"] <= moment]
    standing = [
        json.loads(row["cells"])
        for row in (begun if many else begun[-1:])
        if row["valid_to"] is None or row["valid_to"] > moment
    ]
    return standing if many else next(iter(standing), None)

"""Reads the history table of an as_of tool."""

from datetime import timedelta

import pandas as pd

from secondchair.config.tickets import TicketSettings
from secondchair.config.tools import AsOfTool
from secondchair.errors import SecondchairError
from secondchair.intake.column_parser import ColumnParser, as_json
from secondchair.intake.import_report import RowNote
from secondchair.intake.sources.table import Table
from secondchair.names import fold

DAY_ONLY = r"[^:]{6,20}"
UNIX_TIME = r"\d{10}.*"
LAST_MOMENT = timedelta(days=1, microseconds=-1)


def wanted_columns(name: str, tool: AsOfTool) -> dict[str, str]:
    keys = {tool.key: "key", tool.valid_from: "valid_from", tool.valid_to: "valid_to"}
    return {
        column: f"tools.{name}.{key}"
        for column, key in (dict.fromkeys(tool.columns, "columns") | keys).items()
        if column
    }


def map_history(table: Table, tool: AsOfTool, settings: TicketSettings) -> pd.DataFrame:
    """A bad row stops the import: without it, a lookup would show an older state as if it were current."""
    cells = ColumnParser(table, settings)
    cells.read_dates({"valid_from": tool.valid_from, "valid_to": tool.valid_to})
    rows = cells.frame
    cells.flag(rows["valid_from"].isna(), f"has no date in {tool.valid_from}. Fill it in, or remove the row.")
    bad = rows["problem"][rows["problem"] != ""].head(1)
    for note in [
        *table.unreadable[:1],
        *(RowNote(table.file, line, why) for line, why in zip(bad.index, bad, strict=True)),
    ]:
        raise SecondchairError(t"{note.file}, line {note.line}: {note.reason:private}")
    # A row dated by day alone may have been written at any hour of it, so it counts only once the day is over.
    written = table.column(tool.valid_from)
    day_only = (written.str.fullmatch(DAY_ONLY) | written.str.fullmatch(r"\d{5}")) & ~written.str.fullmatch(UNIX_TIME)
    # When a row stopped being true was not known while it was.
    shown = tool.columns or [column for column in table.cells.columns if fold(column) != fold(tool.valid_to or "")]
    return pd.DataFrame(
        {
            "key": table.column(tool.key),
            "valid_from": rows["valid_from"].mask(day_only, rows["valid_from"] + LAST_MOMENT),
            "valid_to": rows["valid_to"],
            "cells": as_json(pd.DataFrame({column: table.column(column) for column in shown})),
        }
    )

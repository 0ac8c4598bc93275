"""Reads one live ticket exactly as an import would read its row."""

import json
from collections.abc import Mapping
from decimal import Decimal

import pandas as pd

from secondchair.cells import cell_text
from secondchair.config.tickets import TicketSettings
from secondchair.errors import SecondchairError
from secondchair.intake.mapping import map_rows
from secondchair.intake.sources.table import Table, tidy
from secondchair.names import fold
from secondchair.records import Ticket


def read_single_row(row: Mapping[str, object], settings: TicketSettings) -> tuple[Ticket, Decimal | None]:
    """The ticket and its amount."""
    if not isinstance(row, Mapping):
        raise SecondchairError("The ticket must be a mapping of column names to values.")
    given = {fold(str(name)): value for name, value in row.items()}
    needed = [name for name in (settings.id, *settings.text, *settings.visible_fields) if name]
    if missing := [name for name in needed if fold(name) not in given]:
        raise SecondchairError(f"The ticket lacks {', '.join(missing)}, which the team had in its backtest.")
    # What is not known yet is left blank, whatever the caller passed.
    known = {fold(name) for name in (*needed, settings.amount) if name}
    values = {name: given.get(name) if name in known else None for name in map(fold, settings.columns)}
    cells = tidy(pd.DataFrame([{name: cell_text(value) for name, value in values.items()}], dtype="str"))
    exact = isinstance(values.get(fold(settings.amount or "")), int | float | Decimal)
    reading = settings.model_copy(update={"opened_at": None, "decided_at": None} | ({"decimal": "."} if exact else {}))
    (found,) = map_rows(Table("The ticket", cells), reading).to_dict("records")
    if found["problem"]:
        raise SecondchairError(f"The ticket {found['problem']}")
    ticket = Ticket(found["ticket_id"], found["text"], json.loads(found["fields"]), found["segment"])
    return ticket, found["amount"]

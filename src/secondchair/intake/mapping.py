"""Turns one table's rows into candidate tickets, by the config's columns."""

import unicodedata
from functools import partial

import pandas as pd

from secondchair.config.tickets import TicketSettings
from secondchair.intake.column_parser import ColumnParser, as_json, where_needed
from secondchair.intake.sources.table import Table
from secondchair.intake.ticket_rules import MAX_TICKET_CHARACTERS, ROUNDED_ID, id_of_text
from secondchair.names import ALL, BLANK_SEGMENT, matches_any


def map_rows(table: Table, settings: TicketSettings) -> pd.DataFrame:
    """A row for each of the table's, with `problem` filled in where it cannot be a ticket."""
    rows = _Tickets(table, settings)
    rows.read_origin()
    rows.read_text()
    rows.read_dates({"opened_at": settings.opened_at, "decided_at": settings.decided_at})
    rows.read_amount(settings.amount)
    rows.read_id()
    return rows.frame.reset_index(drop=True)


class _Tickets(ColumnParser):
    def read_origin(self) -> None:
        table, settings = self.table, self.settings
        self.frame["human_decision"] = table.column(settings.decision)
        second = settings.second_decision
        self.frame["second_decision"] = (
            self.cells(second) if second else self.cells(None).where(lambda cell: cell != "")
        )
        self.frame["excluded"] = False
        for name, patterns in settings.exclude.items():
            cells = table.column(name)
            self.frame["excluded"] |= cells.isin([cell for cell in cells.unique() if matches_any(cell, patterns)])
        self.frame["excluded"] &= self.frame["human_decision"] != ""
        self.frame.loc[self.frame["excluded"], "human_decision"] = ""  # no person's decision, so the same as none
        self.frame["segment"] = self.cells(settings.segment).replace("", BLANK_SEGMENT if settings.segment else ALL)
        self.frame["source_row"] = as_json(table.cells)
        self.frame["source_file"] = pd.Series(table.file, index=table.cells.index, dtype="str")
        self.frame["source_line"] = table.cells.index.astype("int64")

    def read_text(self) -> None:
        first, *others = (self.table.column(name) for name in self.settings.text)
        for column in others:
            first = (first + "\n\n" + column).str.strip()
        self.frame["text"] = where_needed(first, r"[^\x00-\x7f]", partial(unicodedata.normalize, "NFC"))
        visible = {name: self.table.column(name) for name in self.settings.visible_fields}
        self.frame["fields"] = as_json(pd.DataFrame(visible)) if visible else "{}"
        self.flag(first == "", f"has no text in {', '.join(self.settings.text)}. Fill it in, or remove the row.")
        self.flag(
            first.str.len() + self.frame["fields"].str.len() > MAX_TICKET_CHARACTERS,
            f"is longer than the limit of {MAX_TICKET_CHARACTERS:,} characters. Shorten it.",
        )

    def read_id(self) -> None:
        if self.settings.id is None:
            dates = self.frame["opened_at"].fillna(self.frame["decided_at"]).astype("str").fillna("")
            hashes = list(map(id_of_text, self.frame["text"] + "\n" + dates))
            self.frame["ticket_id"] = pd.Series(hashes, index=self.frame.index, dtype="str")
            return
        ids = self.frame["ticket_id"] = self.table.column(self.settings.id)
        self.flag(ids == "", f"has no id in {self.settings.id}. Fill it in, or remove the row.")
        self.flag(
            ids.str.fullmatch(ROUNDED_ID.pattern),
            f"a spreadsheet has rounded its id in {self.settings.id}. Export that column as text.",
        )

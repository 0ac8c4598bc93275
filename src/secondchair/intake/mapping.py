"""Turns one table's rows into candidate tickets, by the config's columns."""

import hashlib
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa

from secondchair.config.tickets import TicketSettings
from secondchair.errors import ConfigError
from secondchair.intake.amounts import decimal_mark, parse_amount
from secondchair.intake.cells import Ambiguous
from secondchair.intake.dates import is_day_first, parse_date
from secondchair.intake.table import CHUNK_ROWS, Table
from secondchair.intake.workbook import is_workbook
from secondchair.records import ALL
from secondchair.text import shorten

MAX_TICKET_CHARACTERS = 1_000_000
BLANK_SEGMENT = "(blank)"
ROUNDED_ID = r"\d[.,]\d+E\+\d+"
MOMENT, MONEY = pa.timestamp("us"), pa.decimal128(18, 4)


def map_rows(table: Table, settings: TicketSettings) -> pd.DataFrame:
    """A row for each of the table's, with `problem` filled in where it cannot be a ticket."""
    rows = _Rows(table, settings)
    rows.read_text()
    rows.read_dates()
    rows.read_amount()
    rows.read_id()
    return rows.frame.reset_index(drop=True)


class _Rows:
    def __init__(self, table: Table, settings: TicketSettings) -> None:
        self.table, self.settings = table, settings
        index = table.cells.index
        self.frame = pd.DataFrame(
            {
                "human_decision": table.column(settings.decision),
                "segment": self._cells(settings.segment).replace("", BLANK_SEGMENT if settings.segment else ALL),
                "source_row": _as_json(table.cells),
                "source_file": pd.Series(table.file, index=index, dtype="str"),
                "source_line": pd.Series(index, index=index, dtype="int64"),
                "problem": self._cells(None),
            }
        )

    def read_text(self) -> None:
        first, *others = (self.table.column(name) for name in self.settings.text)
        for column in others:
            first = (first + "\n\n" + column).str.strip()
        self.frame["text"] = first.str.normalize("NFC")
        visible = {name: self.table.column(name) for name in self.settings.visible_fields}
        self.frame["fields"] = _as_json(pd.DataFrame(visible)) if visible else "{}"
        self._flag(first == "", f"has no text in {', '.join(self.settings.text)}. Fill it in, or remove the row.")
        self._flag(
            first.str.len() + self.frame["fields"].str.len() > MAX_TICKET_CHARACTERS,
            f"is longer than the limit of {MAX_TICKET_CHARACTERS:,} characters. Shorten it.",
        )

    def read_dates(self) -> None:
        names = {"opened_at": self.settings.opened_at, "decided_at": self.settings.decided_at}
        day_first = self.settings.date_order == "day_first"
        if self.settings.date_order is None:
            with self._placing_doubt(*names.values()):
                day_first = is_day_first(v for name in names.values() for v in self._distinct(name))
        parse = partial(parse_date, day_first=day_first, zone=ZoneInfo(self.settings.time_zone))
        for key, name in names.items():
            self._parse(key, name, parse, MOMENT)

    def read_amount(self) -> None:
        name = self.settings.amount
        values = self._distinct(name)
        with self._placing_doubt(name):
            # A workbook's number cells are always written out with a point.
            typed = is_workbook(self.table.file) and not any("," in value for value in values)
            mark = "." if typed else self.settings.decimal or decimal_mark(values)
        self._parse("amount", name, partial(parse_amount, mark=mark), MONEY)

    def read_id(self) -> None:
        if self.settings.id is None:
            dates = self.frame["opened_at"].fillna(self.frame["decided_at"]).astype("str").fillna("")
            hashes = [hashlib.sha256(key.encode()).hexdigest()[:16] for key in self.frame["text"] + "\n" + dates]
            self.frame["ticket_id"] = pd.Series(hashes, index=self.frame.index, dtype="str")
            return
        ids = self.frame["ticket_id"] = self.table.column(self.settings.id)
        self._flag(ids == "", f"has no id in {self.settings.id}. Fill it in, or remove the row.")
        self._flag(
            ids.str.fullmatch(ROUNDED_ID),
            f"a spreadsheet has rounded its id in {self.settings.id}. Export that column as text.",
        )

    def _cells(self, name: str | None) -> "pd.Series[str]":
        return self.table.column(name) if name else pd.Series("", index=self.table.cells.index, dtype="str")

    def _distinct(self, name: str | None) -> list[str]:
        return self._cells(name).drop_duplicates().tolist()

    def _flag(self, where: "pd.Series[bool]", problem: "str | pd.Series[str]") -> None:
        """A row keeps the first problem found in it."""
        self.frame["problem"] = self.frame["problem"].mask(where & (self.frame["problem"] == ""), problem)

    def _parse(self, key: str, name: str | None, parse: Callable[[str], object], kind: pa.DataType) -> None:
        cells = self._cells(name)
        codes, distinct = cells.factorize()
        values, problems = [], {}
        for text in map(str, distinct.tolist()):
            try:
                values.append(parse(unicodedata.normalize("NFKC", text)))
            except ValueError as error:
                values.append(None)
                problems[text] = f'"{shorten(text, 40)}" in {name} {error}'
        self.frame[key] = pd.arrays.ArrowExtensionArray(pa.array(values, kind).take(codes))
        if problems:
            self._flag(cells.isin(problems), cells.map(problems))

    @contextmanager
    def _placing_doubt(self, *names: str | None) -> Iterator[None]:
        try:
            yield
        except Ambiguous as doubt:
            name = next(name for name in names if (self._cells(name) == doubt.value).any())
            line = (self._cells(name) == doubt.value).idxmax()
            raise ConfigError(f'{self.table.file}, line {line}, column "{name}": {doubt}') from None


def _as_json(cells: pd.DataFrame) -> "pd.Series[str]":
    """Each row as a JSON object."""
    chunks = [pd.Series([], dtype="str")]
    for start in range(0, len(cells), CHUNK_ROWS):
        lines = cells.iloc[start : start + CHUNK_ROWS].to_json(orient="records", lines=True, force_ascii=False)
        chunks.append(pd.Series(lines.split("\n")[:-1], dtype="str"))
    return pd.concat(chunks).set_axis(cells.index)

"""Reads a table's text cells as dates and amounts, noting each row's first problem."""

import json
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import pandas as pd
import pyarrow as pa

from secondchair.amounts import decimal_mark, parse_amount
from secondchair.cells import Ambiguous
from secondchair.config.tickets import TicketSettings
from secondchair.errors import ConfigError
from secondchair.formatting import shorten
from secondchair.intake.dates import is_day_first, parse_date
from secondchair.intake.sources.table import CHUNK_ROWS, Table

MOMENT, MONEY = pa.timestamp("us"), pa.decimal128(18, 4)


class ColumnParser:
    def __init__(self, table: Table, settings: TicketSettings) -> None:
        self.table, self.settings = table, settings
        self.frame = pd.DataFrame({"problem": self.cells(None)})

    def read_dates(self, names: dict[str, str | None]) -> None:
        day_first = self.settings.date_order == "day_first"
        if self.settings.date_order is None:
            with self._placing_doubt(*names.values()):
                day_first = is_day_first(v for name in names.values() for v in self._maybe_ambiguous(name))
        zone = UTC if self.settings.time_zone == "UTC" else ZoneInfo(self.settings.time_zone)
        parse = partial(parse_date, day_first=day_first, zone=zone)
        for key, name in names.items():
            self._parse(key, name, parse, MOMENT)

    def read_amount(self, name: str | None) -> None:
        values = self._distinct(name)
        with self._placing_doubt(name):
            # Typed numbers are always written out with a point.
            typed = self.table.typed and not any("," in value for value in values)
            mark = "." if typed else self.settings.decimal or decimal_mark(values)
        self._parse("amount", name, partial(parse_amount, mark=mark), MONEY)

    def cells(self, name: str | None) -> pd.Series[str]:
        return self.table.column(name) if name else pd.Series("", index=self.table.cells.index, dtype="str")

    def _maybe_ambiguous(self, name: str | None) -> list[str]:
        cells = self.cells(name)
        return cells[~cells.str.match(r"\d{4}")].drop_duplicates().tolist()

    def _distinct(self, name: str | None) -> list[str]:
        return self.cells(name).drop_duplicates().tolist()

    def flag(self, where: pd.Series[bool], problem: str | pd.Series[str]) -> None:
        """A row keeps the first problem found in it."""
        self.frame["problem"] = self.frame["problem"].mask(where & (self.frame["problem"] == ""), problem)

    def _parse(self, key: str, name: str | None, parse: Callable[[str], object], kind: pa.DataType) -> None:
        cells = self.cells(name)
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
            self.flag(cells.isin(problems), cells.map(problems))

    @contextmanager
    def _placing_doubt(self, *names: str | None) -> Iterator[None]:
        try:
            yield
        except Ambiguous as doubt:
            name = next(name for name in names if (self.cells(name) == doubt.value).any())
            line = (self.cells(name) == doubt.value).idxmax()
            raise ConfigError(
                t'{self.table.file}, line {line}, column "{name}": {doubt.doubt:private} Set {doubt.remedy} under '
                t"[tickets]."
            ) from None


def as_json(cells: pd.DataFrame) -> pd.Series[str]:
    """Each row as a JSON object. Only a cell that needs escaping passes through Python."""
    rows = [pd.Series([], dtype="str")]
    for start in range(0, len(cells), CHUNK_ROWS):
        row: Any = "{"
        for position, (name, column) in enumerate(cells.iloc[start : start + CHUNK_ROWS].items()):
            escaped = where_needed(column, r'[\x00-\x1f"\\]', lambda cell: json.dumps(cell, ensure_ascii=False)[1:-1])
            row = row + (f'{"," * bool(position)}{json.dumps(name, ensure_ascii=False)}:"' + escaped + '"')
        rows.append(row + "}")
    return pd.concat(rows).set_axis(cells.index)


def where_needed(cells: pd.Series[str], pattern: str, change: Callable[[str], str]) -> pd.Series[str]:
    found = cells.str.contains(pattern)
    return cells.mask(found, cells[found].map(change)) if found.any() else cells

"""Reads an import's rows from its files, its query and its DataFrame."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from secondchair.config.schema import Config
from secondchair.hashing import digest
from secondchair.intake.import_report import ImportReport, RowNote
from secondchair.intake.mapping import map_rows
from secondchair.intake.sources.files import Exports
from secondchair.intake.sources.formats import FRAME, read_table
from secondchair.intake.sources.structured import frame_records, table_of
from secondchair.intake.sources.table import Table
from secondchair.warehouse import imports
from secondchair.warehouse.connection import Warehouse
from secondchair.warehouse.imports import Import
lazy from secondchair.intake.sources.sql import fetch


@dataclass(frozen=True)
class NewRows:
    rows: pd.DataFrame
    unreadable: list[RowNote]
    marks: dict[str, Any]
    """Where the next import can go on from: a query's latest change, or else the files' checksums."""
    earlier: ImportReport = field(default_factory=lambda: ImportReport(rows=0))
    """Of the files that were not read again."""


def read_new_rows(config: Config, warehouse: Warehouse, exports: Exports, mapping: str) -> NewRows:
    """`mapping` is the hash of the settings that turn a row into a ticket."""
    with warehouse.transaction() as db:
        last = imports.latest(db)
    if config.tickets.sql or exports.frame is not None:
        return _read_all(config, exports, mapping, last)
    added = _read_added(config, warehouse, exports, last) if last and last.mapping == mapping else None
    files = {name: exports.checksums[name] for name in exports.tickets}
    return replace(added or _read_all(config, exports, mapping, last), marks={"files": files})


def _read_added(config: Config, warehouse: Warehouse, exports: Exports, last: Import) -> NewRows | None:
    """Only the new files, if the others are as they were and share no ticket with them. The result is the same."""
    known = last.marks.get("files")
    if not (known and all(n in exports.tickets and exports.checksums[n] == known[n] for n in known)):
        return None
    added = {name: path for name, path in exports.tickets.items() if name not in known}
    found = _read_all(config, replace(exports, tickets=added), last.mapping, last)
    with warehouse.transaction() as db:
        if imports.has_any(db, found.rows["ticket_id"]):
            return None
    return replace(found, earlier=ImportReport.from_dict(last.report))


def _read_all(config: Config, exports: Exports, mapping: str, last: Import | None) -> NewRows:
    settings, marks = config.tickets, {}
    wanted = config.counting.columns | settings.columns
    frames, unreadable = [map_rows(table_of((), "", settings.columns), settings)], []

    def add(table: Table) -> None:
        frames.append(map_rows(table, settings))
        unreadable.extend(table.unreadable)

    for name, path in exports.tickets.items():
        add(read_table(path, name, wanted, settings.sheet))
    if settings.sql:
        source = digest([mapping, settings.sql.model_dump()])  # under other settings, all is fetched again
        table, reached = fetch(settings.sql, settings, last.marks.get(source) if last else None)
        marks = {source: reached}
        add(table)
    if exports.frame is not None:
        add(table_of(frame_records(exports.frame), FRAME, wanted))
    return NewRows(pd.concat(frames[1:] or frames, ignore_index=True), unreadable, marks)

"""Reads an import's rows from its files, its query and its DataFrame."""

from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from secondchair.intake.files import Exports
from secondchair.intake.formats import FRAME, read_table
from secondchair.intake.mapping import map_rows
from secondchair.intake.report import ImportReport, RowNote
from secondchair.intake.structured import frame_records, table_of
from secondchair.intake.table import Table
from secondchair.stages.workspace import Workspace
from secondchair.text import digest
from secondchair.warehouse import imports
from secondchair.warehouse.imports import Import


@dataclass(frozen=True)
class Reading:
    rows: pd.DataFrame
    unreadable: list[RowNote]
    marks: dict[str, Any]
    """Where the next import can go on from: a query's latest change, or else the files' checksums."""
    earlier: ImportReport = field(default_factory=lambda: ImportReport(rows=0))
    """Of the files that were not read again."""


def read(workspace: Workspace, exports: Exports, mapping: str) -> Reading:
    with workspace.transaction() as db:
        last = imports.latest(db)
    if workspace.config.tickets.sql or exports.frame is not None:
        return _read_all(workspace, exports, mapping, last)
    files = {name: exports.checksums[name] for name in exports.tickets}
    found = _read_added(workspace, exports, mapping, last) or _read_all(workspace, exports, mapping, last)
    return replace(found, marks={"files": files})


def _read_added(workspace: Workspace, exports: Exports, mapping: str, last: Import | None) -> Reading | None:
    """Only the new files, if the others are as they were and share no ticket with them. The result is the same."""
    known = last.marks.get("files") if last and last.mapping == mapping else None
    if not (last and known and all(n in exports.tickets and exports.checksums[n] == known[n] for n in known)):
        return None
    added = {name: path for name, path in exports.tickets.items() if name not in known}
    found = _read_all(workspace, replace(exports, tickets=added), mapping, last)
    with workspace.transaction() as db:
        if imports.has_any(db, found.rows["ticket_id"]):
            return None
    return replace(found, earlier=ImportReport.from_dict(last.report))


def _read_all(workspace: Workspace, exports: Exports, mapping: str, last: Import | None) -> Reading:
    settings, marks = workspace.config.tickets, {}
    frames, unreadable = [map_rows(table_of((), "", settings.columns), settings)], []

    def add(table: Table) -> None:
        frames.append(map_rows(table, settings))
        unreadable.extend(table.unreadable)

    for name, path in exports.tickets.items():
        add(read_table(path, name, settings.columns, settings.sheet))
    if settings.sql:
        from secondchair.intake.query import fetch

        source = digest([mapping, settings.sql.model_dump()])  # under other settings, all is fetched again
        table, reached = fetch(settings.sql, settings, last.marks.get(source) if last else None)
        marks = {source: reached}
        add(table)
    if exports.frame is not None:
        add(table_of(frame_records(exports.frame), FRAME, settings.columns))
    return Reading(pd.concat(frames[1:] or frames, ignore_index=True), unreadable, marks)

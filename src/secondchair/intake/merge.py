"""Merges the exports' tickets into the warehouse."""

import json
from itertools import groupby

import pandas as pd
import pyarrow as pa

from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.config.tickets import TicketSettings
from secondchair.config.tools import AsOfTool
from secondchair.errors import SecondchairError
from secondchair.hashing import digest
from secondchair.intake.history_tables import map_history, wanted_columns
from secondchair.intake.import_report import ImportReport, RowNote, in_order
from secondchair.intake.mapping import map_rows
from secondchair.intake.new_rows import read_new_rows
from secondchair.intake.sources.files import Exports
from secondchair.intake.sources.formats import has_typed_cells, read_table
from secondchair.intake.sources.table import Table
from secondchair.intake.validation import find_decisions, merge_segments, validate_rows
from secondchair.names import fold
from secondchair.warehouse import histories, imports, live_periods
from secondchair.warehouse.connection import Connection, Warehouse

EXAMPLES = 5


def merge_exports(config: Config, warehouse: Warehouse, exports: Exports, fingerprint: str) -> ImportReport:
    settings, mapping = config.tickets, digest(config.mapping)
    reading = read_new_rows(settings, warehouse, exports, mapping)
    rows, unreadable, earlier = reading.rows, reading.unreadable, reading.earlier
    pa.default_memory_pool().release_unused()
    total = len(rows) + len(unreadable)
    tables = {name: _history(name, tool, exports, settings) for name, tool in config.history_tools.items()}
    with warehouse.transaction() as db:
        histories.replace_all(db, tables)
        if not imports.decisions(db, config):
            imports.pin_decisions(db, settings.decision, find_decisions(rows, settings.decision))
        decisions = imports.decisions(db, config)
        merge_segments(rows, imports.segments(db))
        found = validate_rows(rows, decisions)
        rejected = (*unreadable, *found.rejected)
        _refuse_if_mostly_bad(in_order([*earlier.rejected, *rejected]), earlier.rows + total)
        last = imports.latest(db)
        remapped = last is not None and last.mapping != mapping
        set_aside = last.report["set_aside"] if last else 0
        imports.reopen(db, found.undecided_ids[~found.undecided_ids.isin(found.tickets["ticket_id"])])
        # Under new settings an old ticket can get a new id, and must not pass for one that nobody has seen.
        merged = imports.merge(db, found.tickets, may_be_fresh=not remapped)
        if remapped:
            set_aside = _remap_stored(db, found.tickets["ticket_id"], settings, decisions)
        report = ImportReport(
            rows=total,
            imported=merged.imported,
            updated=merged.updated,
            unchanged=merged.unchanged,
            duplicates=found.duplicates,
            undecided=len(found.undecided_ids) + merged.forgotten,
            rejected=rejected,
            conflicts=tuple(found.conflicts),
            set_aside=set_aside,
        ).plus(earlier)
        live_periods.mark_unblind(db)
        imports.record(
            db, imports.Import(mapping=mapping, fingerprint=fingerprint, report=report.to_dict(), marks=reading.marks)
        )
    return report


def _history(name: str, tool: AsOfTool, exports: Exports, settings: TicketSettings) -> pd.DataFrame:
    tables = (read_table(path, file, wanted_columns(name, tool)) for file, path in exports.histories[name].items())
    return pd.concat([map_history(table, tool, settings) for table in tables], ignore_index=True)


def _refuse_if_mostly_bad(rejected: tuple[RowNote, ...], rows: int) -> None:
    if len(rejected) > rows / 2:
        message = t"Nothing was imported: {len(rejected):,} of {rows:,} rows are bad. The first:"
        for note in rejected[:EXAMPLES]:
            message += t"\n{note.file}, line {note.line}: {note.reason:private}"
        raise SecondchairError(message)


def _remap_stored(db: Connection, exported: pd.Series[str], settings: TicketSettings, decisions: Decisions) -> int:
    """Tickets whose export is gone follow the new settings too: a column that is now hidden must not linger.

    Returns how many cannot.
    """
    stored = imports.set_aside_all_but(db, exported)
    needed = set(map(fold, settings.columns))
    frames = []
    for file, group in groupby(stored, key=lambda row: row[0]):
        rows = [(line, {fold(name): cell for name, cell in json.loads(cells).items()}) for _, line, cells in group]
        if usable := [(line, cells) for line, cells in rows if needed <= cells.keys()]:
            table = Table(
                file, pd.DataFrame([cells for _, cells in usable], dtype="str").fillna(""), typed=has_typed_cells(file)
            )
            frames.append(map_rows(table, settings).assign(source_line=[line for line, _ in usable]))
    if not frames:
        return len(stored)
    remapped = pd.concat(frames, ignore_index=True)
    merge_segments(remapped, imports.segments(db))
    found = validate_rows(remapped, decisions)
    imports.merge(db, found.tickets[~found.tickets["ticket_id"].isin(exported)], may_be_fresh=False)
    return len(stored) - len(found.tickets) - found.duplicates - len(found.undecided_ids)

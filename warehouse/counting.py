"""Brings the stored outcomes under the config's parts, `same_as`, `since` and exclusions."""

import json
import math
import re

from secondchair.amounts import decimal_mark
from secondchair.cells import Ambiguous
from secondchair.config import Config
from secondchair.config.counting import Counting
from secondchair.errors import ConfigError, suggest
from secondchair.names import fold, matches_any
from secondchair.readiness.evidence import Cause
from secondchair.warehouse import changed_outcomes, differences, source_columns
from secondchair.warehouse.connection import Connection

DOUBTFUL_AMOUNT = re.compile(r"\D*\d{1,3}[.,]\d{3}\D*")
"""Such as 1,234. Any other amount shows its own decimal mark."""


def apply(db: Connection, counting: Counting, *, tickets_changed: bool = False) -> None:
    old = differences.stored_rules(db)
    if counting == old.counting and not (tickets_changed and counting.parts):
        return
    _check_columns(db, counting)
    if (new := (counting, _decimal_marks(db, counting))) == old:
        return
    with changed_outcomes.recording(db, Cause.SETTINGS):
        query = "UPDATE counting SET rules = ?, marks = ?, since = ?"
        db.execute(query, [counting.model_dump_json(exclude_defaults=True), json.dumps(new[1]), counting.since])
        differences.redo(db, "SELECT ticket_id FROM tickets")


def count_exclusion_ways(db: Connection, config: Config) -> None:
    """Any other values of the same columns could have been excluded instead. Call it after the settings change."""
    log_ways = 0.0
    for column, patterns in config.tickets.exclude.items():
        cells = source_columns.distinct(db, column)
        if matched := sum(matches_any(cell, patterns) for cell in cells):
            # Where production cannot tell those tickets apart, a proof without them says nothing of what it will meet.
            is_enforced = column in config.arrival_exclusions
            log_ways += math.log(math.comb(len(cells), matched)) if is_enforced else math.inf
    db.execute("UPDATE counting SET log_exclusion_ways = ?", [log_ways])


def _check_columns(db: Connection, counting: Counting) -> None:
    stored = source_columns.names(db) if counting.compares_more else []
    for column, key in counting.columns.items() if stored else ():
        if fold(column) not in map(fold, stored):
            raise ConfigError(t'{key}: the tickets have no column "{column}". {suggest(column, stored):private}')


def _decimal_marks(db: Connection, counting: Counting) -> dict[str, str]:
    marks = {}
    for column in (part.column for part in counting.parts.values() if part.match == "number"):
        cells = [] if counting.decimal else source_columns.distinct(db, column, "[.,]")
        try:
            needed = any(map(DOUBTFUL_AMOUNT.fullmatch, cells))
            marks[column] = counting.decimal or (decimal_mark(cells) if needed else ".")
        except Ambiguous as doubt:
            raise ConfigError(t'Column "{column}": {doubt.doubt:private} Set {doubt.remedy} under [tickets].') from None
    return marks

"""Stores what an import found."""

import json
from dataclasses import dataclass
from typing import Any

lazy import pandas as pd

from secondchair.config import Config
from secondchair.config.decisions import Decisions
from secondchair.config.tickets import DecisionSettings
from secondchair.names import fold
from secondchair.warehouse import differences, source_columns
from secondchair.warehouse.connection import Connection, first, now, one, register
from secondchair.warehouse.erasure import CONTENT

MERGE_MEMORY = "400MB"
"""Past this DuckDB spills to disk, beside the file."""
ROW_GROUP, SHORT_ROW = 122_880, 400
"""It cannot spill the group of rows that it is writing, so the limit is only for many short ones."""


@dataclass(frozen=True, kw_only=True)
class Import:
    mapping: str
    fingerprint: str
    report: dict[str, Any]
    marks: dict[str, Any]
    """Where the next import can go on from."""


@dataclass(frozen=True, kw_only=True)
class Merged:
    imported: int
    updated: int
    unchanged: int
    forgotten: int


def latest(db: Connection) -> Import | None:
    row = first(db, "SELECT mapping, fingerprint, report, marks FROM imports ORDER BY import_id DESC LIMIT 1")
    return (
        Import(mapping=row[0], fingerprint=row[1], report=json.loads(row[2]), marks=json.loads(row[3])) if row else None
    )


def latest_id(db: Connection) -> int:
    return int(one(db, "SELECT coalesce(max(import_id), 0) FROM imports"))


def record(db: Connection, entry: Import) -> None:
    """Closes the import that `merge` has been adding to."""
    db.execute(
        "INSERT INTO imports VALUES (?, ?, ?, ?, ?, ?)",
        [latest_id(db) + 1, now(), entry.mapping, entry.fingerprint, json.dumps(entry.report), json.dumps(entry.marks)],
    )


def decisions(db: Connection, config: Config) -> Decisions:
    """Those that the config lists, or else those that the first import found."""
    query = "SELECT decision FROM found_decisions WHERE decision_column = ?"
    found = db.execute(query, [fold(config.tickets.decision)]).fetchall()
    return Decisions(config.decisions or {decision: DecisionSettings() for (decision,) in found})


def segments(db: Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT segment FROM tickets ORDER BY 1").fetchall()]


def human_decisions(db: Connection) -> list[str]:
    """All that people chose, listed or not."""
    return [name for (name,) in db.execute("SELECT DISTINCT human_decision FROM eligible ORDER BY 1").fetchall()]


def pin_decisions(db: Connection, column: str, decisions: list[str]) -> None:
    db.execute("INSERT INTO found_decisions SELECT ?, unnest(?::VARCHAR[])", [fold(column), decisions])


def merge(db: Connection, tickets: pd.DataFrame, *, may_be_fresh: bool) -> Merged:
    """Adds new tickets and rewrites changed ones. Ids must be unique."""
    lengths = tickets["source_row"].str.len()
    if len(tickets) > ROW_GROUP and lengths.nlargest(ROW_GROUP).mean() <= SHORT_ROW:
        db.execute(f"SET memory_limit = '{MERGE_MEMORY}'")
    register(db, "offered", tickets)
    unwanted = f"ticket_id IN (SELECT ticket_id FROM forgotten) OR {CONTENT} IN (SELECT content FROM forgotten)"
    unwanted = unwanted if one(db, "SELECT count() FROM forgotten") else "false"
    db.execute(f"CREATE OR REPLACE TEMP VIEW incoming AS FROM offered WHERE ({unwanted}) IS NOT true")
    forgotten = len(tickets) - one(db, "SELECT count() FROM incoming")
    columns = differences.stored_rules(db).counting.columns
    old, new = ("".join(f", {source_columns.cell_sql(db, c, f'{row}.source_row')}" for c in columns) for row in "ti")
    db.execute(
        f"""
        CREATE OR REPLACE TEMP TABLE changes AS
        WITH keyed AS (
            SELECT *, md5_number_lower(concat_ws(chr(31), ticket_id, text, fields, opened_at::TIMESTAMP)) AS key
            FROM incoming
        )
        SELECT
            i.ticket_id, i.key, i.human_decision, t.human_decision AS previous_decision,
            t.ticket_id IS NULL AS new,
            (t.status, t.ticket_key, t.human_decision, t.decided_at, t.amount, t.second_decision{old})
                IS DISTINCT FROM ('decided', i.key, i.human_decision, i.decided_at, i.amount, i.second_decision{new})
                AS differs,
            coalesce(t.first_import, $first) AS first_import,
            CASE WHEN t.ticket_key = i.key AND t.status = 'decided' THEN t.key_import ELSE $now END AS key_import
        FROM keyed i LEFT JOIN tickets t USING (ticket_id)
        WHERE differs OR t.source_row::VARCHAR <> i.source_row
        """,
        {"now": (import_id := latest_id(db) + 1), "first": import_id if may_be_fresh else 0},
    )
    db.execute(
        """
        INSERT INTO corrections SELECT ticket_id, ?, previous_decision, human_decision
        FROM changes WHERE previous_decision <> human_decision
        """,
        [import_id],
    )
    db.execute("""
        DELETE FROM tickets WHERE ticket_id IN (SELECT ticket_id FROM changes WHERE NOT new);
        INSERT INTO tickets BY NAME
        SELECT
i.* EXCLUDE (problem, excluded), 'decided' AS status, c.key AS ticket_key, c.first_import, c.key_import,
            md5_number_lower('draw:' || i.ticket_id) AS draw,
            content_of(i.ticket_id, i.text, i.fields, i.opened_at::TIMESTAMP, i.decided_at::TIMESTAMP) AS content
        FROM incoming i JOIN changes c USING (ticket_id)
    """)
    differences.redo(db, "SELECT ticket_id FROM changes WHERE differs AND NOT new")
    added, changed = db.execute("SELECT count() FILTER (new), count() FILTER (differs) FROM changes").fetchall()[0]
    return Merged(
        imported=added, updated=changed - added, unchanged=len(tickets) - changed - forgotten, forgotten=forgotten
    )


def has_any(db: Connection, ids: pd.Series[str]) -> bool:
    register(db, "offered", ids.to_frame("ticket_id"))
    return bool(one(db, "SELECT EXISTS (FROM tickets SEMI JOIN offered USING (ticket_id))"))


def withdraw(db: Connection, rows: pd.DataFrame) -> None:
    """A stored ticket that is now excluded, or whose decision was cleared, is no longer evidence."""
    register(db, "withdrawn", rows[["ticket_id", "excluded", "source_row"]].drop_duplicates("ticket_id", keep="last"))
    db.execute("""
        UPDATE tickets t SET
            status = if(excluded, 'excluded', 'reopened'),
            source_row = if(excluded AND text <> '', w.source_row, t.source_row)
        FROM withdrawn w WHERE t.ticket_id = w.ticket_id;

        INSERT INTO excluded_ids SELECT ticket_id FROM withdrawn ANTI JOIN excluded_ids USING (ticket_id)
        WHERE excluded AND EXISTS (FROM exposures)
    """)


def set_aside_all_but(db: Connection, ids: pd.Series[str]) -> list[tuple[str, int, str]]:
    """Returns the file, line and source row of every ticket that is now set aside, oldest import first."""
    register(db, "kept", ids.to_frame("ticket_id"))
    db.execute("""
        UPDATE tickets SET status = 'set_aside'
WHERE status IN ('decided', 'excluded') AND text <> '' AND ticket_id NOT IN (SELECT ticket_id FROM kept)
    """)
    return db.execute("""
        SELECT source_file, source_line, source_row FROM tickets WHERE status = 'set_aside'
        ORDER BY key_import, source_file, source_line
    """).fetchall()

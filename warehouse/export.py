"""Writes a version's outcomes to a file."""

from pathlib import Path

from secondchair.versions.version import Version
from secondchair.warehouse.connection import Connection, one

FORMATS = {".csv": "FORMAT csv, HEADER", ".jsonl": "FORMAT json", ".parquet": "FORMAT parquet, ROW_GROUP_SIZE 20000"}
MOST_SORTED_TRANSCRIPTS = 50_000
TEXT_COLUMNS = (
    "ticket_id",
    "text",
    "segment",
    "human_decision",
    "agent_decision",
    "rationale",
    "stop_reason",
    "model",
)
COLUMNS = (
    *("ticket_id", "text", "segment", "decided_at", "human_decision", "agent_decision", "outcome", "reason"),
    *("opened_at", "amount", "confidence", "rationale", "turns", "prompt_tokens", "completion_tokens"),
    *("cost", "paid", "seconds", "stop_reason", "model", "actions", "stable", "fresh", "version"),
    *("differs", "overpaid", "underpaid", "details", "score", "in_scope"),
)


def write_outcomes(db: Connection, version: Version, target: Path, suffix: str, *, transcripts: bool) -> int:
    selected = ", ".join(f"{_written(column, suffix)} AS {column}" for column in COLUMNS)
    query = f"SELECT {selected} FROM outcomes o WHERE o.version = $version ORDER BY o.decided_at, o.ticket_id"
    if transcripts:
        # They stream past the rest. Hashed or sorted, all would be in memory at once.
        keyed = f"SELECT o.*, ticket_key FROM ({query}) o JOIN tickets USING (ticket_id)"
        db.execute(f"CREATE TEMP TABLE rest AS {keyed}", {"version": version.id})
        db.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
        query = """
            SELECT rest.* EXCLUDE (ticket_key), transcript, calls, tools FROM replays r JOIN rest USING (ticket_key)
            WHERE r.version = $version AND repeat = 0
        """
        if one(db, "SELECT count() FROM rest") <= MOST_SORTED_TRANSCRIPTS:
            query += "ORDER BY decided_at, rest.ticket_id"
    options = f"{FORMATS[suffix]}, USE_TMP_FILE false"
    rows = db.execute(f"COPY ({query}) TO $target ({options})", {"version": version.id, "target": str(target)})
    return int(rows.fetchall()[0][0])


def _written(column: str, suffix: str) -> str:
    if column == "actions":
        calls = """from_json(o.tools, '[{"tool": "VARCHAR", "mode": "VARCHAR", "arguments": "JSON"}]')"""
        return f"to_json([{{'tool': c.tool, 'arguments': c.arguments}} FOR c IN {calls} IF c.mode = 'action'])"
    if column == "differs" and suffix == ".csv":
        return "to_json(o.differs)"
    if column.endswith("_at"):
        return f"strftime(o.{column}, '%Y-%m-%dT%H:%M:%SZ')"
    if suffix == ".csv" and column in TEXT_COLUMNS:
        # A leading apostrophe keeps a spreadsheet from running the cell as a formula.
        return rf"regexp_replace(o.{column}, '^(\s*[=+@-])', '''\1')"
    return f"o.{column}"

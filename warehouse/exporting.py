"""Writes a version's outcomes to a file."""

from pathlib import Path

from secondchair.warehouse.connection import Connection
from secondchair.warehouse.versions import Version

FORMATS = {".csv": "FORMAT csv, HEADER", ".jsonl": "FORMAT json", ".parquet": "FORMAT parquet"}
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
)


def export(db: Connection, version: Version, target: Path, suffix: str, *, transcripts: bool) -> int:
    columns = (*COLUMNS, "transcript", "calls", "tools") if transcripts else COLUMNS
    selected = ", ".join(f"{_written(column, suffix)} AS {column}" for column in columns)
    rows = db.execute(
        f"""
        COPY (SELECT {selected} FROM outcomes o WHERE o.version = $version ORDER BY o.decided_at, o.ticket_id)
        TO $target ({FORMATS[suffix]}, USE_TMP_FILE false)
        """,
        {"version": version.id, "target": str(target)},
    ).fetchall()
    return int(rows[0][0])


def _written(column: str, suffix: str) -> str:
    if column == "actions":
        calls = """from_json(o.tools, '[{"tool": "VARCHAR", "mode": "VARCHAR", "arguments": "JSON"}]')"""
        return f"to_json([{{'tool': c.tool, 'arguments': c.arguments}} FOR c IN {calls} IF c.mode = 'action'])"
    if column.endswith("_at"):
        return f"strftime(o.{column}, '%Y-%m-%dT%H:%M:%SZ')"
    if suffix == ".csv" and column in TEXT_COLUMNS:
        # A leading apostrophe keeps a spreadsheet from running the cell as a formula.
        return rf"regexp_replace(o.{column}, '^(\s*[=+@-])', '''\1')"
    return f"o.{column}"

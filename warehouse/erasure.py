"""Blanks a ticket's text. Its outcomes stay, so that forgetting a miss cannot earn a GO."""

import json

from secondchair.warehouse.connection import Connection, one

CONTENT = "md5_number_lower(concat_ws(chr(31), text, opened_at::TIMESTAMP, decided_at::TIMESTAMP))"
"""Recognises it even under another id."""
BLANK_TRACE = (
    "rationale = '', stop_reason = '', transcript = '[]', calls = '[]', tools = '[]', answers = '{}', details = '{}'"
)


def is_known(db: Connection, ticket_id: str) -> bool:
    return bool(
        one(db, "SELECT $1 IN (SELECT ticket_id FROM tickets UNION ALL SELECT ticket_id FROM routes)", ticket_id)
    )


def forget(db: Connection, ticket_id: str) -> bool:
    """Returns whether a precedent team had learned from it. That version can then never run again."""
    was_precedent = bool(one(db, "SELECT count() FROM precedents WHERE ticket_id = ? AND text <> ''", ticket_id))
    for statement in (
        f"INSERT INTO forgotten SELECT $1, (SELECT {CONTENT} FROM tickets WHERE ticket_id = $1 AND text <> '')",
        "UPDATE tickets SET text = '', fields = '{}', source_row = '{}' WHERE ticket_id = $1",
        f"UPDATE replays SET {BLANK_TRACE} WHERE ticket_id = $1",
        f"UPDATE routes SET {BLANK_TRACE} WHERE ticket_id = $1",
        "UPDATE trials SET transcript = '[]', failure = if(failure IS NULL, NULL, 'It failed.') WHERE ticket_id = $1",
        "UPDATE differences SET team = '', person = '' WHERE ticket_id = $1",
        "UPDATE reviews SET note = '' WHERE ticket_id = $1",
        "UPDATE versions SET recipe_hash = '' WHERE version IN (SELECT version FROM precedents WHERE ticket_id = $1)",
        "UPDATE precedents SET text = '', fields = '{}' WHERE ticket_id = $1",
    ):
        db.execute(statement, [ticket_id])
    return was_precedent


def forgotten_ids(db: Connection) -> list[str]:
    return [ticket_id for (ticket_id,) in db.execute("SELECT ticket_id FROM forgotten").fetchall()]


def forget_row_notes(db: Connection) -> None:
    """They quote cells and name no ticket, so all are blanked. The next import notes the others anew."""
    for import_id, text in db.execute(
        """FROM (SELECT import_id, report FROM imports) WHERE contains(report, '"reason"')"""
    ).fetchall():
        report = json.loads(text)
        for note in (note for key in ("rejected", "unlisted") for note in report.get(key, ())):
            note["reason"] = ""
        query = (
            "UPDATE imports SET report = ?, fingerprint = '', marks = json_merge_patch(marks, ?) WHERE import_id = ?"
        )
        db.execute(query, [json.dumps(report), '{"files": null}', import_id])

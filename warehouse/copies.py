"""Finds the tickets that are copies of one another: the same text, fields and day, whatever their ids."""

import duckdb


def refresh(db: duckdb.DuckDBPyConnection) -> None:
    """A re-export repeats an earlier import's ticket down to its times and decision, one for one."""
    db.execute("""
        DELETE FROM copies;
        INSERT INTO copies
        WITH stored AS (FROM tickets WHERE status <> 'set_aside'), alike AS (
            SELECT
                draw, content, status, first_import, key_import, opened_at, decided_at, human_decision,
                row_number() OVER (
                    PARTITION BY content, opened_at, decided_at, human_decision, first_import ORDER BY draw
                ) AS place
            FROM stored WHERE content IN (SELECT content FROM stored GROUP BY 1 HAVING count() > 1)
        ), marked AS (
            SELECT
                *, first_import > min(first_import) OVER (PARTITION BY content) AS is_later,
                coalesce(opened_at, decided_at) IS NOT NULL AND first_import > min(first_import) OVER (
                    PARTITION BY content, opened_at, decided_at, human_decision, place
                ) AS is_reexport
            FROM alike
        )
        SELECT
            draw, content,
            row_number() OVER (PARTITION BY content ORDER BY status <> 'decided', is_reexport, key_import, draw) = 1,
            is_later, is_reexport
        FROM marked
    """)


def of_import(db: duckdb.DuckDBPyConnection, import_id: int) -> tuple[int, int]:
    """Of its new tickets: how many copy another ticket, and how many of those are re-exports."""
    query = """
        SELECT count() FILTER (is_later OR NOT is_first), count() FILTER (is_reexport)
        FROM copies JOIN tickets USING (draw) WHERE first_import = ?
    """
    copied, reexported = db.execute(query, [import_id]).fetchall()[0]
    return copied, reexported

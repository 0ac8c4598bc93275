"""Records each scored outcome that an import or a setting removes or alters, so that none goes undisclosed."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from secondchair.readiness.evidence import Cause, Change, Second
from secondchair.warehouse.connection import Connection, one

ANSWERS = """
    SELECT
        version, draw, segment, proposed, confidence, second, first_import,
        proposed = human_decision AND NOT part_differs AS agreed
    FROM plan WHERE proposed IS NOT NULL
"""


@contextmanager
def recording(db: Connection, cause: Cause, *, needed: bool = True) -> Iterator[None]:
    """Compares the outcomes before and after. `needed` is false where the caller knows that none can change."""
    if not (needed and one(db, "SELECT EXISTS (FROM replays)")):
        yield
        return
    db.execute(f"CREATE OR REPLACE TEMP TABLE answers_before AS {ANSWERS}")
    yield
    db.execute(f"CREATE OR REPLACE TEMP TABLE answers_after AS {ANSWERS}")
    db.execute(
        """
        CREATE OR REPLACE TEMP TABLE altered AS
        SELECT b.*, a.agreed AS agrees, CASE
            WHEN $1 IN ('corrected', 'practice') THEN $1
            WHEN t.status = 'excluded' THEN 'exclude'
            WHEN coalesce(t.decided_at, t.opened_at) < (SELECT since FROM counting) THEN 'since'
            WHEN t.status = 'reopened' THEN 'corrected'
            ELSE $1
        END AS cause
        FROM answers_before b LEFT JOIN answers_after a USING (version, draw) LEFT JOIN tickets t USING (draw)
        WHERE b.agreed IS DISTINCT FROM a.agreed AND t.ticket_id NOT IN (SELECT ticket_id FROM unblind)
            -- New text or field settings give every ticket a new key and the team a new version. Nothing is trimmed.
            AND NOT (a.agreed IS NULL AND cause = 'settings' AND t.status = 'decided')
        """,
        [cause.value],
    )
    db.execute("""
        UPDATE changed_outcomes c SET agrees = back.agreed
        FROM (FROM answers_after ANTI JOIN answers_before USING (version, draw)) back
        WHERE (c.version, c.draw) = (back.version, back.draw) AND c.agrees IS NULL;

        MERGE INTO changed_outcomes USING altered USING (version, draw, cause)
        WHEN MATCHED THEN UPDATE SET agrees = altered.agrees
        WHEN NOT MATCHED THEN INSERT BY NAME;

        DELETE FROM changed_outcomes WHERE agreed = agrees
    """)


def by_settings(db: Connection, version: str) -> int:
    """A hash of what the settings have changed in a version's outcomes. 0 if nothing."""
    summed = "bit_xor(md5_number_lower(concat_ws(' ', draw, cause, agrees)))"
    return int(
        one(db, f"SELECT {summed} FROM changed_outcomes WHERE version = ? AND cause <> 'corrected'", version) or 0
    )


def by_slice(db: Connection, version: str, after_import: int, rung: str) -> dict[tuple[str, str], list[Change]]:
    """With those of the team's earlier versions, or a trivial edit to the team would hide what was trimmed.

    `rung` is SQL for an answer's rung. A miss with no score is taken to be within every rung.
    """
    rows = db.execute(
        f"""
        WITH known AS (
            SELECT c.*, proposed AS agent_decision, own.min_confidence,
                coalesce(k.score, (NOT agreed)::INTEGER) AS score
            FROM versions own JOIN versions v ON v.team = own.team AND v.first_run_at <= own.first_run_at
            JOIN changed_outcomes c ON c.version = v.version
            LEFT JOIN (SELECT screen, draw, score FROM scores JOIN tickets USING (ticket_key)) k
                ON k.screen = own.screen AND k.draw = c.draw
            WHERE own.version = $1 AND (c.version = $1 OR cause NOT IN ('settings', 'practice')) AND first_import > $2
            QUALIFY row_number() OVER (PARTITION BY c.draw, cause ORDER BY v.first_run_at DESC) = 1
        )
        SELECT segment, proposed, cause, agreed, agrees, second, count(), {rung}
        FROM known LEFT JOIN ladder USING (segment, agent_decision)
        WHERE standing_decision(true, confidence, min_confidence) GROUP BY ALL ORDER BY ALL
        """,
        [version, after_import],
    ).fetchall()
    found = defaultdict(list)
    for segment, proposed, cause, agreed, agrees, second, tickets, within in rows:
        change = Change(
            cause=Cause(cause), agreed=agreed, agrees=agrees, second=Second(second), tickets=tickets, rung=within
        )
        found[segment, proposed].append(change)
    return dict(found)

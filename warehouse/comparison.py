"""Two versions' outcomes, ticket by ticket."""

from collections import Counter

from secondchair.readiness.comparison import Side
from secondchair.readiness.evidence import Counts
from secondchair.versions.version import Version
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.listings import WORST_FIRST, Listing, list_rows

# By id rather than by key, since the two may have been shown different fields.
PAIRED = """
    WITH said AS (
        SELECT arg_max(rowid, stored_at) AS place FROM replays
        WHERE version IN ($old, $new) AND repeat = 0 GROUP BY version, ticket_id
    ), judged AS (
        SELECT
            r.version, t.draw, prompt_tokens + completion_tokens AS tokens, seconds, r.cost,
            standing_decision(agent_decision, confidence, min_confidence) AS decision,
            outcome_of(failed, decision, human_decision) AS outcome
        FROM replays r SEMI JOIN said ON place = r.rowid
        JOIN eligible t USING (ticket_id) JOIN versions v USING (version)
    )
    SELECT old, new FROM judged old JOIN judged new USING (draw) WHERE old.version = $old AND new.version = $new
"""


def pair(db: Connection, old: Version, new: Version) -> tuple[dict[tuple[str, str], int], list[Side]]:
    sums = ", ".join(f"sum({side}.{total})" for side in ("old", "new") for total in ("tokens", "cost", "seconds"))
    query = f"SELECT old.outcome, new.outcome, count(), {sums} FROM ({PAIRED}) GROUP BY 1, 2"
    rows = db.execute(query, {"old": old.id, "new": new.id}).fetchall()
    tickets, sides = sum(row[2] for row in rows), []
    for i, version in enumerate((old, new)):
        counts: Counter[str] = Counter()
        for row in rows:
            counts[row[i]] += row[2]
        known = [[row[at] for row in rows if row[at] is not None] for at in range(3 + 3 * i, 6 + 3 * i)]
        tokens, cost, seconds = (sum(values) / tickets if values else None for values in known)
        sides.append(
            Side(
                team=version.team,
                version=version.id,
                counts=Counts(**counts),
                tokens=tokens,
                cost=cost,
                seconds=seconds,
            )
        )
    return {(row[0], row[1]): row[2] for row in rows}, sides


def changed(db: Connection, old: str, new: str, *, fixed: bool, skip: int) -> Listing:
    """The tickets that only the new version agrees on, or only the old, as the new one decided them."""
    winner, loser = ("new", "old") if fixed else ("old", "new")
    source = f"""
        SELECT
            ticket_key, segment, coalesce(decided_at, opened_at) AS dated, amount, draw, human_decision,
            new.decision AS agent_decision, new.outcome AS outcome, NULL AS reason
        FROM ({PAIRED}) JOIN eligible ON draw = new.draw WHERE {winner}.outcome = 'agree' AND {loser}.outcome <> 'agree'
    """
    return list_rows(db, source, {"old": old, "new": new}, WORST_FIRST, skip)

"""Two versions' outcomes, ticket by ticket."""

from collections import Counter
from collections.abc import Mapping

from secondchair.readiness.comparison import Side
from secondchair.readiness.evidence import Counts
from secondchair.readiness.parts import PartResult, total_by_part
from secondchair.versions.version import Version
from secondchair.warehouse import differences
from secondchair.warehouse.connection import Connection, one
from secondchair.warehouse.listings import WORST_FIRST, Listing, list_rows

# By id rather than by key, since the two may have been shown different fields. Both are held to the new one's cut-off,
# or a change of cut-off would show as tickets that the team broke.
PAIRED = """
    WITH said AS (
        SELECT arg_max(rowid, stored_at) AS place FROM replays
        WHERE version IN ($old, $new) AND repeat = 0 AND (ticket_id IN (SELECT ticket_id FROM practice)) = $practice
        GROUP BY version, ticket_id
    ), judged AS (
        SELECT
            r.version, r.ticket_key AS replay_key, t.draw, prompt_tokens + completion_tokens AS tokens, seconds, r.cost,
            human_decision, standing_decision(agent_decision, confidence, min_confidence) AS decision,
            outcome_of(failed, decision, human_decision, d.version IS NOT NULL) AS outcome
        FROM replays r SEMI JOIN said ON place = r.rowid
        JOIN eligible t USING (ticket_id) JOIN versions v ON v.version = $new
        LEFT JOIN differing d ON d.version = r.version AND d.ticket_key = r.ticket_key
    )
    SELECT old, new FROM judged old JOIN judged new USING (draw) WHERE old.version = $old AND new.version = $new
"""


def pair(
    db: Connection, old: Version, new: Version, *, practice: bool
) -> tuple[dict[tuple[str, str], int], list[Side]]:
    sums = ", ".join(f"sum({side}.{total})" for side in ("old", "new") for total in ("tokens", "cost", "seconds"))
    query = f"SELECT old.outcome, new.outcome, count(), {sums} FROM ({PAIRED}) GROUP BY 1, 2"
    rows = db.execute(query, given := {"old": old.id, "new": new.id, "practice": practice}).fetchall()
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
                parts=_parts(db, given, ("old", "new")[i]),
            )
        )
    return {(row[0], row[1]): row[2] for row in rows}, sides


def _parts(db: Connection, given: Mapping[str, object], side: str) -> tuple[PartResult, ...]:
    if not one(db, "SELECT EXISTS (FROM differences)"):
        return ()
    query = f"""
        SELECT {differences.PART_SUMS} FROM differences JOIN (
            SELECT {side}.version, {side}.replay_key AS ticket_key, {side}.decision AS agent_decision,
                {side}.human_decision
            FROM ({PAIRED}) WHERE {side}.outcome = 'disagree'
        ) USING (version, ticket_key) GROUP BY name
    """
    rows = db.execute(query, given).fetchall()
    return total_by_part([differences.part_result(*row) for row in rows])


def changed(db: Connection, old: str, new: str, *, fixed: bool, practice: bool, skip: int) -> Listing:
    """The tickets that only the new version agrees on, or only the old, as the new one decided them."""
    winner, loser = ("new", "old") if fixed else ("old", "new")
    source = f"""
        SELECT
            ticket_key, segment, coalesce(decided_at, opened_at) AS dated, amount, draw, human_decision,
            new.decision AS agent_decision, new.outcome AS outcome, NULL AS reason
        FROM ({PAIRED}) JOIN eligible ON draw = new.draw WHERE {winner}.outcome = 'agree' AND {loser}.outcome <> 'agree'
    """
    return list_rows(db, source, {"old": old, "new": new, "practice": practice}, WORST_FIRST, skip)

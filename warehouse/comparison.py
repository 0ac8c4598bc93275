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
SAID = """
    WITH own AS NOT MATERIALIZED (
        SELECT rowid AS place, hash(ticket_id) AS id, * FROM replays WHERE version = ${side} AND repeat = 0
    ), superseded AS (
        SELECT place FROM own WHERE id IN (SELECT id FROM own GROUP BY 1 HAVING count() > 1)
        QUALIFY row_number() OVER (PARTITION BY id ORDER BY stored_at DESC) > 1
    )
    SELECT
        id, ticket_key, prompt_tokens + completion_tokens AS tokens, seconds, cost, failed,
        standing_decision(agent_decision, confidence, (SELECT min_confidence FROM versions WHERE version = $new))
            AS decision,
        ticket_key IN (SELECT ticket_key FROM differences WHERE version = ${side}) AS part_differs
    FROM own ANTI JOIN superseded USING (place)
"""
PAIRED = f"""
    FROM (
        SELECT hash(ticket_id) AS id, * FROM eligible WHERE (ticket_id IN (SELECT ticket_id FROM practice)) = $practice
    ) t
    JOIN ({SAID.format(side="old")}) old USING (id) JOIN ({SAID.format(side="new")}) new USING (id)
"""
OUTCOMES = {
    side: f"outcome_of({side}.failed, {side}.decision, human_decision, {side}.part_differs)" for side in ("old", "new")
}


def pair(
    db: Connection, old: Version, new: Version, *, practice: bool
) -> tuple[dict[tuple[str, str], int], list[Side]]:
    """It leaves the table `paired`, in which each ticket that was fixed or broken has a row of its own."""
    before, after = OUTCOMES["old"], OUTCOMES["new"]
    sums = ", ".join(
        f"sum({side}.{total}) AS sum_{side}_{total}"
        for side in ("old", "new")
        for total in ("tokens", "cost", "seconds")
    )
    db.execute(
        f"""
        CREATE OR REPLACE TEMP TABLE paired AS
        SELECT
            {before} AS before, {after} AS after,
            if(({before} = 'agree') <> ({after} = 'agree'), t.ticket_key, NULL) AS changed_key,
            any_value(new.decision) AS agent_decision, count() AS tickets, {sums}
        {PAIRED} GROUP BY 1, 2, 3
        """,
        given := {"old": old.id, "new": new.id, "practice": practice},
    )
    rows = db.execute("SELECT before, after, sum(tickets), sum(COLUMNS('^sum_')) FROM paired GROUP BY 1, 2").fetchall()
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
            SELECT ${side} AS version, {side}.ticket_key, {side}.decision AS agent_decision, human_decision
            {PAIRED} WHERE {OUTCOMES[side]} = 'disagree'
        ) USING (version, ticket_key) GROUP BY name
    """
    rows = db.execute(query, given).fetchall()
    return total_by_part([differences.part_result(*row) for row in rows])


def changed(db: Connection, *, fixed: bool, skip: int) -> Listing:
    """Of the last `pair`: the tickets that only the new version agrees on, or only the old, as the new one decided."""
    source = """
        SELECT
            ticket_key, segment, coalesce(decided_at, opened_at) AS dated, amount, draw, human_decision, agent_decision,
            after AS outcome, NULL AS reason
        FROM eligible JOIN paired ON ticket_key = changed_key WHERE (after = 'agree') = $fixed
    """
    return list_rows(db, source, {"fixed": fixed}, WORST_FIRST, skip)

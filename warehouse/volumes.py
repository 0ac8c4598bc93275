"""How many tickets, and how much money, a slice's busiest day held."""

from secondchair.readiness.daily_limits import Volume
from secondchair.warehouse.connection import Connection
from secondchair.warehouse.plan_cache import plan_of


def by_slice(db: Connection, version: str) -> dict[tuple[str, str], Volume]:
    """Tickets with no date are taken as one day. A copy adds nothing, so a flood of them does not raise a limit."""
    plan = plan_of(db, version)
    rows = db.execute(
        f"""
        WITH days AS (
            SELECT segment, agent_decision, count() AS tickets, sum(abs(amount)) AS amount, max(abs(amount)) AS largest
            FROM {plan} ANTI JOIN (FROM copies WHERE NOT is_first) USING (draw)
            LEFT JOIN (SELECT segment, decision AS agent_decision, cutoff FROM scopes WHERE version = $1)
                USING (segment, agent_decision)
            WHERE counted AND agent_decision IS NOT NULL AND (score < cutoff) IS NOT true
            GROUP BY segment, agent_decision, dated::DATE
        ), replayed AS (
            SELECT segment, count() / count() FILTER (counted AND outcome <> 'pending') AS scale
            FROM {plan} GROUP BY 1
        )
        SELECT
            segment, agent_decision, max(tickets * scale), coalesce(max(amount * scale), 0),
            coalesce(max(largest), 0)::DOUBLE
        FROM days JOIN replayed USING (segment) GROUP BY ALL
        """,
        [version],
    ).fetchall()
    return {(segment, decision): Volume(*figures) for segment, decision, *figures in rows}

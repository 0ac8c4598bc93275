"""Which action tools a version calls with each of its decisions."""

from collections import defaultdict

from secondchair.warehouse.connection import Connection

SAMPLE = 1000


def call_rates(db: Connection, version: str) -> dict[tuple[str, str], dict[str, float]]:
    """By segment and decision: the share of the tickets on which each was called, from a random sample of them."""
    rows = db.execute(
        """
        WITH sampled AS (
            SELECT segment, agent_decision, unnest(min_by(ticket_key, draw, $2)) AS ticket_key,
                least(count(), $2) AS tickets
            FROM replays JOIN eligible USING (ticket_key)
            WHERE version = $1 AND repeat = 0 AND agent_decision IS NOT NULL GROUP BY segment, agent_decision
        ), called AS (
            SELECT s.*, unnest(from_json(tools, '[{"tool": "VARCHAR", "mode": "VARCHAR"}]'), recursive := true)
            FROM replays JOIN sampled s USING (ticket_key) WHERE version = $1 AND repeat = 0
        )
        SELECT segment, agent_decision, tool, count(DISTINCT ticket_key) / any_value(tickets)
        FROM called WHERE mode = 'action' GROUP BY ALL
        """,
        [version, SAMPLE],
    ).fetchall()
    rates: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for segment, decision, tool, rate in rows:
        rates[segment, decision][tool] = rate
    return rates

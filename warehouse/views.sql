-- Made anew after every migration. docs/warehouse.md describes them.

CREATE OR REPLACE MACRO standing_decision(proposed, confidence, cutoff) AS
CASE WHEN coalesce(confidence, 0) >= cutoff THEN proposed END;

CREATE OR REPLACE MACRO outcome_of(failed, decision, human) AS
CASE WHEN failed THEN 'error' WHEN decision IS NULL THEN 'unknown' WHEN decision = human THEN 'agree' ELSE 'disagree' END;

CREATE OR REPLACE VIEW eligible AS
SELECT ticket_id, ticket_key, text, fields, segment, opened_at, decided_at, amount, human_decision, draw,
    first_import, key_import
FROM tickets ANTI JOIN unblind USING (ticket_id) WHERE status = 'decided';

-- Each reviewer's latest word counts. One severe flag is enough.
CREATE OR REPLACE VIEW reviewed AS
SELECT version, ticket_id, arg_max(ruling, review_id) AS ruling, bool_or(severe) AS severe
FROM (FROM reviews QUALIFY review_id = max(review_id) OVER (PARTITION BY version, ticket_id, reviewer))
GROUP BY ALL;

CREATE OR REPLACE VIEW plan AS
WITH replayed AS (
    SELECT
        v.version, v.team, t.ticket_id, t.ticket_key, t.segment, t.human_decision, t.draw, t.amount, t.first_import,
        coalesce(t.decided_at, t.opened_at) AS dated,
        greatest(t.key_import - v.last_import, 0) AS batch,
        t.first_import > v.last_import AS fresh,
        r.version IS NOT NULL AS finished,
        standing_decision(r.agent_decision, r.confidence, v.min_confidence) AS agent_decision,
        r.agent_decision AS proposed, r.reason, r.failed, r.confidence
    FROM versions v
    CROSS JOIN eligible t
    ANTI JOIN precedents p ON p.version = v.version AND p.ticket_id = t.ticket_id
    LEFT JOIN replays r ON r.version = v.version AND r.ticket_key = t.ticket_key AND r.repeat = 0
    WHERE finished OR t.ticket_id NOT IN (SELECT ticket_id FROM forgotten)
)
SELECT
    version, team, ticket_id, ticket_key, segment, dated, batch, draw, fresh, first_import, amount, human_decision,
    proposed, confidence, agent_decision,
    if(finished, outcome_of(failed, agent_decision, human_decision), 'pending') AS outcome,
    if(proposed IS NOT NULL AND agent_decision IS NULL, 'low_confidence', reason) AS reason,
    -- Only the unbroken finished prefix counts: misses may be slower than hits.
    coalesce(
        draw < min(CASE WHEN NOT finished THEN draw END) OVER (PARTITION BY version, batch, segment), true
    ) AS counted
FROM replayed;

CREATE OR REPLACE VIEW repeated AS
SELECT version, ticket_key, count() AS runs, count(DISTINCT coalesce(agent_decision, '')) = 1 AS stable
FROM replays
WHERE NOT failed AND (version, ticket_key) IN (SELECT version, ticket_key FROM replays WHERE repeat > 0)
GROUP BY ALL HAVING count() > 1;

CREATE OR REPLACE VIEW outcomes AS
SELECT
    p.version, p.team, p.ticket_id, t.text, t.fields, p.segment, t.opened_at, t.decided_at, p.amount,
    p.human_decision, p.agent_decision, p.outcome, p.reason, r.confidence, r.rationale, p.fresh,
    r.turns, r.prompt_tokens, r.completion_tokens, r.cost, r.paid, r.seconds, r.stop_reason, r.model, r.transcript, r.calls,
    r.tools, s.stable
FROM plan p
JOIN tickets t USING (ticket_key)
JOIN replays r ON r.version = p.version AND r.ticket_key = p.ticket_key AND r.repeat = 0
LEFT JOIN repeated s ON s.version = p.version AND s.ticket_key = p.ticket_key
WHERE p.counted;

CREATE OR REPLACE VIEW model_calls AS
SELECT version, ticket_id, repeat, unnest(from_json(calls, '[{
    "speaker": "VARCHAR", "model": "VARCHAR", "sent": "JSON", "reply": "VARCHAR", "finish_reason": "VARCHAR",
    "prompt_tokens": "BIGINT", "completion_tokens": "BIGINT", "seconds": "DOUBLE", "tries": "INTEGER",
    "cost": "DOUBLE", "cached": "BOOLEAN"
}]'), recursive := true)
FROM replays;

CREATE OR REPLACE VIEW tool_calls AS
SELECT version, ticket_id, repeat, unnest(from_json(tools, '[{
    "speaker": "VARCHAR", "tool": "VARCHAR", "mode": "VARCHAR", "arguments": "JSON", "status": "VARCHAR",
    "result": "VARCHAR", "seconds": "DOUBLE"
}]'), recursive := true)
FROM replays;

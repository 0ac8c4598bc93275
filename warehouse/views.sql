-- Made anew after every migration. docs/warehouse.md describes them.

CREATE OR REPLACE VIEW eligible AS
SELECT ticket_id, ticket_key, text, fields, coalesce(m.segment, t.segment) AS segment, opened_at, decided_at, amount,
    human_decision, draw, first_import, key_import, second_decision
FROM tickets t
LEFT JOIN moved m USING (ticket_id)
ANTI JOIN unblind USING (ticket_id)
ANTI JOIN (SELECT draw FROM copies WHERE is_reexport) USING (draw)
WHERE status = 'decided' AND (coalesce(decided_at, opened_at) < (SELECT since FROM counting)) IS NOT true;

CREATE OR REPLACE VIEW practising AS FROM eligible SEMI JOIN (FROM practice WHERE is_used) USING (ticket_id);

-- A row for each outcome in which a part differs.
CREATE OR REPLACE VIEW differing AS
SELECT
    version, ticket_key, list(name ORDER BY name) AS names,
    sum(greatest(excess, 0)) FILTER (excess IS NOT NULL) AS overpaid,
    sum(greatest(-excess, 0)) FILTER (excess IS NOT NULL) AS underpaid
FROM differences GROUP BY ALL;

-- Each reviewer's latest word on a ticket.
CREATE OR REPLACE VIEW rulings AS
FROM reviews QUALIFY review_id = max(review_id) OVER (PARTITION BY version, ticket_id, reviewer);

-- One severe flag is enough, and so is one ruling that does not excuse the team.
CREATE OR REPLACE VIEW reviewed AS
SELECT
    version, ticket_id, arg_max(ruling, (ruling NOT IN ('team_right', 'both_fine'), review_id)) AS ruling,
    bool_or(severe) AS severe
FROM rulings GROUP BY ALL;

CREATE OR REPLACE VIEW plan AS
WITH replayed AS (
    SELECT
        v.version, v.team, t.ticket_id, t.ticket_key, t.segment, t.human_decision, t.draw, t.amount, t.first_import,
        coalesce(t.decided_at, t.opened_at) AS dated,
        greatest(t.key_import - v.last_import, 0) AS batch,
        t.first_import > v.fresh_after AND c.is_later IS NOT true AS fresh,
        c.is_later IS true AS is_later_copy,
        second_of(coalesce(nullif(t.second_decision, ''), s.decision, t.second_decision), t.human_decision) AS second,
        v.screen IN (SELECT screen FROM screens) AS is_screened, k.score, k.baseline_decision, k.baseline_score,
        d.version IS NOT NULL AS part_differs, d.overpaid, d.underpaid,
        r.version IS NOT NULL AS finished,
        standing_decision(r.agent_decision, r.confidence, v.min_confidence) AS agent_decision,
        r.agent_decision AS proposed, r.reason, r.failed, r.confidence
    FROM versions v
    CROSS JOIN eligible t
    ANTI JOIN precedents p ON p.version = v.version AND p.ticket_id = t.ticket_id
    LEFT JOIN replays r ON r.version = v.version AND r.ticket_key = t.ticket_key AND r.repeat = 0
    LEFT JOIN differing d ON d.version = v.version AND d.ticket_key = t.ticket_key
    ANTI JOIN practice x ON x.ticket_id = t.ticket_id
    LEFT JOIN scores k ON k.screen = v.screen AND k.ticket_key = t.ticket_key
    LEFT JOIN copies c ON c.draw = t.draw
    LEFT JOIN second_sample s ON s.ticket_id = t.ticket_id
    WHERE finished OR t.ticket_id NOT IN (SELECT ticket_id FROM forgotten)
)
SELECT
    version, team, ticket_id, ticket_key, segment, dated, batch, draw, fresh, first_import, amount, human_decision,
    proposed, confidence, agent_decision, second, is_later_copy, part_differs, overpaid, underpaid,
    if(finished, outcome_of(failed, agent_decision, human_decision, part_differs), 'pending') AS outcome,
    if(proposed IS NOT NULL AND agent_decision IS NULL, 'low_confidence', reason) AS reason,
    -- A forgotten ticket cannot be scored. Forgetting a miss must not take it out of a scope.
    if(is_screened AND agent_decision IS NOT NULL, coalesce(replayed.score, (outcome <> 'agree')::INTEGER), NULL) AS score,
    baseline_decision, baseline_score,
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
    r.tools, s.stable, r.details, p.score, coalesce(coalesce(p.score, 0) >= g.cutoff, false) AS in_scope,
    if(p.outcome = 'disagree', ['decision'][:(p.agent_decision <> p.human_decision)::INTEGER] || coalesce(d.names, []), [])
        AS differs,
    if(p.outcome = 'disagree', p.overpaid, NULL) AS overpaid, if(p.outcome = 'disagree', p.underpaid, NULL) AS underpaid
FROM plan p
JOIN tickets t USING (ticket_key)
JOIN replays r ON r.version = p.version AND r.ticket_key = p.ticket_key AND r.repeat = 0
LEFT JOIN repeated s ON s.version = p.version AND s.ticket_key = p.ticket_key
LEFT JOIN differing d ON d.version = p.version AND d.ticket_key = p.ticket_key
LEFT JOIN scopes g ON g.version = p.version AND g.segment = p.segment AND g.decision = p.agent_decision
WHERE p.counted;

CREATE OR REPLACE VIEW model_calls AS
SELECT version, ticket_id, repeat, unnest(from_json(calls, '[{
    "speaker": "VARCHAR", "model": "VARCHAR", "sent": "JSON", "reply": "VARCHAR", "finish_reason": "VARCHAR",
    "prompt_tokens": "BIGINT", "completion_tokens": "BIGINT", "seconds": "DOUBLE", "tries": "INTEGER",
    "cost": "DOUBLE", "cached": "BOOLEAN", "failures": ["VARCHAR"]
}]'), recursive := true)
FROM replays;

CREATE OR REPLACE VIEW tool_calls AS
SELECT version, ticket_id, repeat, unnest(from_json(tools, '[{
    "speaker": "VARCHAR", "tool": "VARCHAR", "mode": "VARCHAR", "arguments": "JSON", "status": "VARCHAR",
    "result": "VARCHAR", "seconds": "DOUBLE"
}]'), recursive := true)
FROM replays;

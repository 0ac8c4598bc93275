-- A ticket's status may now also be excluded.
ALTER TABLE tickets ADD COLUMN second_decision VARCHAR;  -- null where the config names no such column
ALTER TABLE tickets ADD COLUMN content UBIGINT;          -- hash of its text, fields and day: the same for copies

ALTER TABLE replays ADD COLUMN details JSON;             -- the answer's further keys; null if they were not kept
ALTER TABLE routes ADD COLUMN details JSON;

ALTER TABLE versions ADD COLUMN min_consistency DOUBLE DEFAULT 0.95;  -- as last scored; null for a second person
ALTER TABLE versions ADD COLUMN fresh_after INTEGER;                  -- its latest attempt's last_import

ALTER TABLE attempts ADD COLUMN basis VARCHAR DEFAULT '';  -- hash of the bar's kind and of what settings changed
ALTER TABLE attempts ADD COLUMN last_import INTEGER;       -- the latest import when it began

ALTER TABLE trials ADD COLUMN note VARCHAR;

-- One row: the settings that `differences` and the views follow.
CREATE TABLE counting (
    rules JSON NOT NULL,
    marks JSON NOT NULL,              -- the decimal mark of each number part's column
    since TIMESTAMP,
    log_exclusion_ways DOUBLE NOT NULL
);
INSERT INTO counting VALUES ('{}', '{}', NULL, 0);

-- Each part that differs from the person's, and each argument that breaks its same_as.
CREATE TABLE differences (
    version VARCHAR NOT NULL,
    ticket_key UBIGINT NOT NULL,
    ticket_id VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    team VARCHAR NOT NULL,
    person VARCHAR NOT NULL,
    excess DOUBLE                     -- for a number: the team's less the person's
);

-- The tickets that share their content with another.
CREATE TABLE copies (
    draw UBIGINT NOT NULL,
    content UBIGINT NOT NULL,
    is_first BOOLEAN NOT NULL,        -- the one that counts for Spread
    is_later BOOLEAN NOT NULL,        -- an earlier import held one too, so it is never fresh
    is_reexport BOOLEAN NOT NULL      -- an earlier ticket under a new id, so it is no evidence at all
);

-- Outcomes that were removed or altered after they had been scored.
CREATE TABLE changed_outcomes (
    version VARCHAR NOT NULL,
    draw UBIGINT NOT NULL,
    cause VARCHAR NOT NULL,           -- exclude, since, settings or corrected
    segment VARCHAR NOT NULL,
    proposed VARCHAR NOT NULL,
    confidence DOUBLE,
    second TINYINT NOT NULL,
    first_import INTEGER NOT NULL,
    agreed BOOLEAN NOT NULL,
    agrees BOOLEAN                    -- null if it no longer counts
);

CREATE TABLE second_sample (
    ticket_id VARCHAR NOT NULL,
    drawn_at TIMESTAMP NOT NULL,
    decision VARCHAR                  -- null while it is out, and empty if it came back blank
);

UPDATE tickets SET content = if(text = '', draw, content_of(ticket_id, text, fields, opened_at, decided_at));

UPDATE attempts a SET last_import = greatest(
    (SELECT max(last_import) FROM versions v WHERE v.version = a.version),
    (SELECT max(import_id) FROM imports WHERE imported_at < a.started_at),
    0
);
UPDATE versions v SET fresh_after = coalesce(
    (SELECT min(last_import) FROM attempts a WHERE (a.version, a.min_confidence) = (v.version, v.min_confidence)),
    last_import
);

INSERT INTO changed_outcomes
WITH overwritten AS (
    SELECT version, ticket_key, arg_min(previous_decision, import_id) AS previous_decision
    FROM corrections JOIN imports USING (import_id) JOIN replays USING (ticket_id)
    WHERE stored_at < imported_at AND repeat = 0 GROUP BY ALL
)
SELECT
    version, draw, 'corrected', segment, agent_decision, confidence, 0, first_import,
    agent_decision = coalesce(previous_decision, human_decision) AS agreed,
    if(status = 'decided', agent_decision = human_decision, NULL) AS agrees
FROM replays JOIN tickets USING (ticket_key) LEFT JOIN overwritten USING (version, ticket_key)
WHERE repeat = 0 AND agent_decision IS NOT NULL AND status <> 'set_aside' AND agreed IS DISTINCT FROM agrees;

-- Rows whose decision was not listed now count, so their files must be read again.
UPDATE imports SET fingerprint = '', marks = '{}' WHERE contains(report, 'is not a known decision');

-- An absurd value that production hands to a person no longer fails a trial.
UPDATE trials SET final = false WHERE kind = 'absurd' AND failure IS NOT NULL;

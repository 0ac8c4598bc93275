-- Times are UTC. Tables have no key indexes: they slow bulk loads, and every write holds the file's lock.

CREATE TABLE imports (
    import_id INTEGER NOT NULL,
    imported_at TIMESTAMP NOT NULL,
    mapping VARCHAR NOT NULL,      -- hash of the settings that turn rows into tickets
    fingerprint VARCHAR NOT NULL,  -- hash of those settings and the files' bytes
    report JSON NOT NULL,
    marks JSON NOT NULL            -- where a query has got to
);

-- The decision list of a project whose config gives none.
CREATE TABLE found_decisions (
    decision_column VARCHAR NOT NULL,
    decision VARCHAR NOT NULL
);

CREATE TABLE tickets (
    ticket_id VARCHAR NOT NULL,
    status VARCHAR NOT NULL,          -- decided, reopened (its decision was cleared) or set_aside
    text VARCHAR NOT NULL,
    fields JSON NOT NULL,
    segment VARCHAR NOT NULL,
    opened_at TIMESTAMP,
    decided_at TIMESTAMP,
    amount DECIMAL(18, 4),
    human_decision VARCHAR NOT NULL,
    source_row JSON NOT NULL,         -- every column of the export
    source_file VARCHAR NOT NULL,
    source_line INTEGER NOT NULL,
    ticket_key UBIGINT NOT NULL,      -- hash of the id and all that a replay depends on
    draw UBIGINT NOT NULL,            -- hash of the id: its place in the planned order
    first_import INTEGER NOT NULL,
    key_import INTEGER NOT NULL       -- the import that gave it its present key
);

CREATE TABLE forgotten (
    ticket_id VARCHAR NOT NULL,
    content UBIGINT
);

CREATE TABLE corrections (
    ticket_id VARCHAR NOT NULL,
    import_id INTEGER NOT NULL,
    previous_decision VARCHAR NOT NULL,
    human_decision VARCHAR NOT NULL
);

CREATE TABLE versions (
    version VARCHAR NOT NULL,
    team VARCHAR NOT NULL,
    recipe JSON NOT NULL,             -- all that can change a decision, but for precedents
    recipe_hash VARCHAR NOT NULL,
    late_files JSON NOT NULL,         -- path and hash of each file that it read only while deciding a ticket
    first_run_at TIMESTAMP NOT NULL,
    last_import INTEGER NOT NULL,     -- the latest import when it first ran
    min_confidence DOUBLE NOT NULL    -- the cut-off that it was last scored with
);

-- What a team of the user's own code was made of when it was last built.
CREATE TABLE inspections (
    settings VARCHAR NOT NULL,
    findings JSON NOT NULL
);

CREATE TABLE histories (
    tool VARCHAR NOT NULL,
    key VARCHAR NOT NULL,
    valid_from TIMESTAMP NOT NULL,
    valid_to TIMESTAMP,
    position INTEGER NOT NULL,
    cells JSON NOT NULL
);

CREATE TABLE trials (
    version VARCHAR NOT NULL,
    settings VARCHAR NOT NULL,
    final BOOLEAN NOT NULL,
    probed_at TIMESTAMP NOT NULL,
    kind VARCHAR NOT NULL,
    ticket_id VARCHAR NOT NULL,
    change VARCHAR NOT NULL,
    failure VARCHAR,
    transcript JSON NOT NULL
);

-- Copies, so that later imports cannot change what a version learns from.
CREATE TABLE precedents (
    version VARCHAR NOT NULL,
    position INTEGER NOT NULL,
    ticket_id VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    fields JSON NOT NULL,
    segment VARCHAR NOT NULL,
    human_decision VARCHAR NOT NULL
);

CREATE TABLE attempts (
    attempt INTEGER NOT NULL,
    version VARCHAR NOT NULL,
    min_confidence DOUBLE NOT NULL,
    slices INTEGER NOT NULL,
    started_at TIMESTAMP NOT NULL
);

CREATE TABLE runs (
    run_id INTEGER NOT NULL,
    version VARCHAR NOT NULL,
    team VARCHAR NOT NULL,
    url VARCHAR,                      -- its page in Prefect
    planned INTEGER NOT NULL,
    started_at TIMESTAMP NOT NULL,
    finished_at TIMESTAMP             -- null while it runs, and if it was stopped
);

-- What the team proposed. Whether that agrees is worked out in the views, so a corrected
-- human decision or a new cut-off needs no replay.
CREATE TABLE replays (
    version VARCHAR NOT NULL,
    ticket_key UBIGINT NOT NULL,
    ticket_id VARCHAR NOT NULL,
    repeat INTEGER NOT NULL,          -- 0 is the evidence; 1 and up measure stability; -1 is a retried error
    run_id INTEGER,                   -- null for a proposal that was made live
    stored_at TIMESTAMP NOT NULL,
    agent_decision VARCHAR,
    reason VARCHAR,
    failed BOOLEAN NOT NULL,
    confidence DOUBLE,
    rationale VARCHAR NOT NULL,
    turns INTEGER NOT NULL,
    prompt_tokens BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    cost DOUBLE,
    paid DOUBLE,                      -- the cost less what came from the cache
    seconds DOUBLE NOT NULL,
    stop_reason VARCHAR NOT NULL,
    model VARCHAR,
    speakers STRUCT(
        speaker VARCHAR, turns INTEGER, model_calls INTEGER, prompt_tokens BIGINT, completion_tokens BIGINT,
        seconds DOUBLE, cost DOUBLE, tool_calls INTEGER, tool_failures INTEGER, role_drifts INTEGER
    )[] NOT NULL,
    transcript JSON NOT NULL USING COMPRESSION zstd,
    calls JSON NOT NULL USING COMPRESSION zstd,
    tools JSON NOT NULL USING COMPRESSION zstd,
    answers JSON NOT NULL USING COMPRESSION zstd  -- the cache: each answer that was paid for, by request
);

-- Append-only. A review never alters a decision.
CREATE TABLE reviews (
    review_id INTEGER NOT NULL,
    version VARCHAR NOT NULL,
    ticket_id VARCHAR NOT NULL,
    reviewer VARCHAR NOT NULL,
    ruling VARCHAR NOT NULL,
    severe BOOLEAN NOT NULL,
    note VARCHAR NOT NULL,
    reviewed_at TIMESTAMP NOT NULL
);

-- Production's route log, with each proposal in the shape of a replay.
CREATE TABLE routes AS
SELECT
    NULL::TIMESTAMP AS routed_at, NULL::VARCHAR AS segment, false AS executed, NULL::VARCHAR AS code,
    * EXCLUDE (ticket_key, repeat, run_id, stored_at)
FROM replays;

CREATE TABLE route_files (
    file VARCHAR NOT NULL,
    bytes_read BIGINT NOT NULL
);

CREATE TABLE exposures (
    segment VARCHAR NOT NULL,
    decision VARCHAR NOT NULL,
    share DOUBLE NOT NULL,
    after_import INTEGER NOT NULL,
    until TIMESTAMP NOT NULL
);

-- Tickets that a team may have decided. They are never evidence, for any version.
CREATE TABLE unblind (ticket_id VARCHAR NOT NULL);

CREATE TABLE alarms (
    version VARCHAR NOT NULL,
    segment VARCHAR NOT NULL,
    decision VARCHAR NOT NULL,
    after_import INTEGER NOT NULL,
    raised_at TIMESTAMP NOT NULL,
    reason VARCHAR NOT NULL
);

CREATE TABLE notices (
    notice_id INTEGER NOT NULL,
    topic VARCHAR NOT NULL,
    state VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    noticed_at TIMESTAMP NOT NULL,
    settled BOOLEAN NOT NULL
);

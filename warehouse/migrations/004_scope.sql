-- Tickets that are set aside to learn from and iterate on. They are never evidence again.
CREATE TABLE practice (
    ticket_id VARCHAR NOT NULL,
    is_used BOOLEAN NOT NULL  -- of very many, only the newest are
);
ALTER TABLE counting ADD COLUMN practice_share DOUBLE DEFAULT 0;

CREATE TABLE text_models (
    text_model VARCHAR NOT NULL,
    model JSON,             -- null if there was too little to learn from
    held_out JSON NOT NULL  -- for the first practice tickets, the support from a model that did not see them
);

CREATE TABLE screens (
    screen VARCHAR NOT NULL,
    version VARCHAR NOT NULL,  -- empty for the embedded baseline's
    text_model VARCHAR NOT NULL,
    settings JSON NOT NULL,    -- the screen, without its text model
    practice JSON NOT NULL     -- the segment, decision and score of each practice proposal: ladders are made from these
);

CREATE TABLE scores (
    screen VARCHAR NOT NULL,
    ticket_key UBIGINT NOT NULL,
    score DOUBLE,              -- null if the team did not decide
    baseline_decision VARCHAR,
    baseline_score DOUBLE
);

-- The cut-off of each slice that was GO when its version was last scored.
CREATE TABLE scopes (
    version VARCHAR NOT NULL,
    segment VARCHAR NOT NULL,
    decision VARCHAR NOT NULL,
    cutoff DOUBLE NOT NULL
);

ALTER TABLE versions ADD COLUMN screen VARCHAR;  -- as last scored; it may be yet to be learned
ALTER TABLE versions ADD COLUMN prove VARCHAR DEFAULT 'each';

ALTER TABLE trials ADD COLUMN segment VARCHAR;
ALTER TABLE trials ADD COLUMN decision VARCHAR;
ALTER TABLE trials ADD COLUMN score DOUBLE;

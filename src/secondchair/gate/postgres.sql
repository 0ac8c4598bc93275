-- The store's tables, in the first schema of the connection's search path.

SELECT pg_advisory_xact_lock(hashtext('secondchair'));

CREATE TABLE IF NOT EXISTS secondchair_permit (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    store_format integer NOT NULL,
    body text
);
INSERT INTO secondchair_permit (store_format) VALUES (1) ON CONFLICT DO NOTHING;

CREATE TABLE IF NOT EXISTS secondchair_permit_log (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    entry text NOT NULL
);

-- Never delete from this table: it is what keeps a ticket from being executed twice.
CREATE TABLE IF NOT EXISTS secondchair_claims (
    key text PRIMARY KEY,
    is_unfinished boolean NOT NULL,
    claim text  -- null for one that was taken over from local files
);
CREATE INDEX IF NOT EXISTS secondchair_unfinished ON secondchair_claims (key) WHERE is_unfinished;

CREATE TABLE IF NOT EXISTS secondchair_daily_use (
    slice text,
    day date,
    executions integer NOT NULL,
    amount double precision NOT NULL,
    PRIMARY KEY (slice, day)
);

CREATE TABLE IF NOT EXISTS secondchair_route_log (
    logged_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    ticket_key text NOT NULL,
    entry text NOT NULL
);
CREATE INDEX IF NOT EXISTS secondchair_route_log_time ON secondchair_route_log (logged_at);

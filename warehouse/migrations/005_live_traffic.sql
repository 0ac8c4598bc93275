ALTER TABLE routes ADD COLUMN state VARCHAR;    -- of its claim when it was routed; null where nothing claimed it
ALTER TABLE routes ADD COLUMN paid_out DOUBLE;  -- the largest sum that the team gave, if it was executed

-- How the actions of a route ended. It may be read before the route itself.
CREATE TABLE route_endings (
    ticket_id VARCHAR NOT NULL,
    ended_at TIMESTAMP NOT NULL,
    state VARCHAR NOT NULL
);

ALTER TABLE second_sample ADD COLUMN decided_by VARCHAR;  -- null for an answer that came back in a file

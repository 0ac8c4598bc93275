ALTER TABLE routes ADD COLUMN has_replay BOOLEAN DEFAULT true;  -- false where the caller ran the team

ALTER TABLE exposures ADD COLUMN approved_import INTEGER;  -- as its grant has it
ALTER TABLE exposures ADD COLUMN since TIMESTAMP;          -- for a grant from before this file: no earlier ticket was live
UPDATE exposures SET approved_import = after_import;

-- The entries of the permit's log that this file has followed. A null stands for all those that have no id.
CREATE TABLE permit_events (id VARCHAR);
INSERT INTO permit_events SELECT NULL WHERE EXISTS (FROM exposures);

-- Tickets that people moved to another segment after production had routed them.
CREATE TABLE moved (
    ticket_id VARCHAR NOT NULL,
    segment VARCHAR NOT NULL  -- in which it was routed
);

-- Tickets that were closed and excluded since a slice first went live, so that the audit does not wait for them.
CREATE TABLE excluded_ids (ticket_id VARCHAR NOT NULL);

-- Made anew before every migration, since migrations use them as well as the views.

CREATE OR REPLACE MACRO standing_decision(proposed, confidence, cutoff) AS
CASE WHEN coalesce(confidence, 0) >= cutoff THEN proposed END;

CREATE OR REPLACE MACRO outcome_of(failed, decision, human, part_differs) AS
CASE
    WHEN failed THEN 'error'
    WHEN decision IS NULL THEN 'unknown'
    WHEN decision = human AND NOT part_differs THEN 'agree'
    ELSE 'disagree'
END;

-- The numbers of readiness.evidence.Second.
CREATE OR REPLACE MACRO second_of(decided, human) AS
CASE WHEN decided IS NULL THEN 0 WHEN decided = '' THEN 1 WHEN decided = human THEN 2 ELSE 3 END::TINYINT;

-- Stored in tickets.content, so it must never change. A field that holds the ticket's own id is left out.
CREATE OR REPLACE MACRO content_of(id, text, fields, opened_at, decided_at) AS
md5_number_lower(concat_ws(
    chr(31), text, replace(fields::VARCHAR, ':"' || id || '"', ':""'), coalesce(opened_at, decided_at)::DATE
));

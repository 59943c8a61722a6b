-- Finding precedents, and what people have said of them.

-- 1 if its request names no project, or has the team's scope.
ALTER TABLE decisions ADD COLUMN beyond_project INTEGER;
UPDATE decisions SET beyond_project = 1 WHERE project IS NULL OR request LIKE '%"scope":"team"%';

CREATE INDEX decisions_beyond_project ON decisions (team_id, number) WHERE beyond_project IS NOT NULL;

-- A person's word on whether two questions are the same decision.
CREATE TABLE pairings (
    team_id       INTEGER NOT NULL REFERENCES teams (id),
    first_key     TEXT    NOT NULL, -- the fingerprint of a project, a question and its labels
    second_key    TEXT    NOT NULL, -- never before first_key
    first_number  INTEGER NOT NULL, -- the decisions on which it was said
    second_number INTEGER NOT NULL,
    is_same       INTEGER NOT NULL,
    made_by       TEXT    NOT NULL,
    made_at       INTEGER NOT NULL,
    PRIMARY KEY (team_id, first_key, second_key)
) STRICT;

CREATE INDEX pairings_by_second ON pairings (team_id, second_key);

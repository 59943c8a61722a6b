-- The tables of migrations/sqlite, where the columns are explained.

ALTER TABLE decisions ADD COLUMN beyond_project BIGINT;
UPDATE decisions SET beyond_project = 1 WHERE project IS NULL OR request LIKE '%"scope":"team"%';

CREATE INDEX decisions_beyond_project ON decisions (team_id, number) WHERE beyond_project IS NOT NULL;

CREATE TABLE pairings (
    team_id       BIGINT NOT NULL REFERENCES teams (id),
    first_key     TEXT   COLLATE "C" NOT NULL,
    second_key    TEXT   COLLATE "C" NOT NULL,
    first_number  BIGINT NOT NULL,
    second_number BIGINT NOT NULL,
    is_same       BIGINT NOT NULL,
    made_by       TEXT   NOT NULL,
    made_at       BIGINT NOT NULL,
    PRIMARY KEY (team_id, first_key, second_key)
);

CREATE INDEX pairings_by_second ON pairings (team_id, second_key);

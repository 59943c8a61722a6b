-- The tables of migrations/sqlite, where the columns are explained.


ALTER TABLE plans ADD COLUMN queue TEXT;

CREATE INDEX plans_in_queue ON plans (team_id, queue, number) WHERE queue IS NOT NULL;

CREATE TABLE workers (
    team_id   BIGINT NOT NULL REFERENCES teams (id),
    queue     TEXT    NOT NULL,
    name      TEXT    NOT NULL,
    variables TEXT    NOT NULL,
    seen_at   BIGINT NOT NULL,
    PRIMARY KEY (team_id, queue, name)
);

-- Workers, which take a plan's launch and its research.

ALTER TABLE plans ADD COLUMN queue TEXT; -- its project, while it has a job that has not ended

CREATE INDEX plans_in_queue ON plans (team_id, queue, number) WHERE queue IS NOT NULL;

CREATE TABLE workers (
    team_id   INTEGER NOT NULL REFERENCES teams (id),
    queue     TEXT    NOT NULL,
    name      TEXT    NOT NULL,
    variables TEXT    NOT NULL, -- the names that its environment has
    seen_at   INTEGER NOT NULL,
    PRIMARY KEY (team_id, queue, name)
) STRICT;

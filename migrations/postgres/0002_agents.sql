-- The tables of migrations/sqlite, where the columns are explained.

ALTER TABLE decisions ADD COLUMN agent TEXT;
ALTER TABLE decisions ADD COLUMN stands_until BIGINT;

CREATE INDEX decisions_awaited ON decisions (team_id, agent) WHERE agent IS NOT NULL AND picked_up_at IS NULL;
CREATE INDEX decisions_standing ON decisions (team_id, stands_until) WHERE stands_until IS NOT NULL;

CREATE TABLE agents (
    team_id BIGINT NOT NULL REFERENCES teams (id),
    id      TEXT   COLLATE "C" NOT NULL,
    seen_at BIGINT NOT NULL,
    due_at  BIGINT,
    agent   TEXT   NOT NULL,
    PRIMARY KEY (team_id, id)
);

CREATE INDEX agents_by_time ON agents (team_id, seen_at);
CREATE INDEX agents_due ON agents (due_at) WHERE due_at IS NOT NULL;

-- Agents, their decisions, and standing approvals.

ALTER TABLE decisions ADD COLUMN agent TEXT;           -- agents.id, though that row need not exist
ALTER TABLE decisions ADD COLUMN stands_until INTEGER; -- when its last standing approval ends

CREATE INDEX decisions_awaited ON decisions (team_id, agent) WHERE agent IS NOT NULL AND picked_up_at IS NULL;
CREATE INDEX decisions_standing ON decisions (team_id, stands_until) WHERE stands_until IS NOT NULL;

CREATE TABLE agents (
    team_id INTEGER NOT NULL REFERENCES teams (id),
    id      TEXT    NOT NULL,
    seen_at INTEGER NOT NULL,
    due_at  INTEGER, -- when its silence would mean that it has left; null once it has
    agent   TEXT    NOT NULL,
    PRIMARY KEY (team_id, id)
) STRICT;

CREATE INDEX agents_by_time ON agents (team_id, seen_at);
CREATE INDEX agents_due ON agents (due_at) WHERE due_at IS NOT NULL;

-- The tables of migrations/sqlite, where the columns are explained.

CREATE TABLE attachments (
    team_id     BIGINT NOT NULL REFERENCES teams (id),
    id          TEXT   COLLATE "C" NOT NULL,
    bytes       BIGINT NOT NULL,
    uploaded_at BIGINT NOT NULL,
    attachment  TEXT,
    PRIMARY KEY (team_id, id)
);

CREATE TABLE attachment_parts (
    team_id BIGINT NOT NULL,
    id      TEXT   COLLATE "C" NOT NULL,
    part    BIGINT NOT NULL,
    content TEXT   NOT NULL,
    PRIMARY KEY (team_id, id, part),
    FOREIGN KEY (team_id, id) REFERENCES attachments (team_id, id)
);

CREATE TABLE attachment_uses (
    team_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    id      TEXT   COLLATE "C" NOT NULL,
    PRIMARY KEY (team_id, number, id),
    FOREIGN KEY (team_id, number) REFERENCES decisions (team_id, number) ON DELETE CASCADE,
    FOREIGN KEY (team_id, id) REFERENCES attachments (team_id, id)
);

CREATE INDEX attachment_uses_by_file ON attachment_uses (team_id, id);

CREATE TABLE reruns (
    team_id BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    due_at  BIGINT,
    rerun   TEXT   NOT NULL,
    PRIMARY KEY (team_id, number),
    FOREIGN KEY (team_id, number) REFERENCES decisions (team_id, number) ON DELETE CASCADE
);

CREATE INDEX reruns_due ON reruns (team_id, due_at) WHERE due_at IS NOT NULL;

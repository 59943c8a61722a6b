-- Attachments, and the re-running of GitHub workflows.

CREATE TABLE attachments (
    team_id     INTEGER NOT NULL REFERENCES teams (id),
    id          TEXT    NOT NULL, -- the file's hash
    bytes       INTEGER NOT NULL,
    uploaded_at INTEGER NOT NULL, -- the last time
    attachment  TEXT,             -- null while its parts are being written or deleted
    PRIMARY KEY (team_id, id)
) STRICT;

-- A file is written a part at a time, so that other writes get in between.
CREATE TABLE attachment_parts (
    team_id INTEGER NOT NULL,
    id      TEXT    NOT NULL,
    part    INTEGER NOT NULL,
    content TEXT    NOT NULL, -- in Base64
    PRIMARY KEY (team_id, id, part),
    FOREIGN KEY (team_id, id) REFERENCES attachments (team_id, id)
) STRICT;

CREATE TABLE attachment_uses (
    team_id INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    id      TEXT    NOT NULL,
    PRIMARY KEY (team_id, number, id),
    FOREIGN KEY (team_id, number) REFERENCES decisions (team_id, number) ON DELETE CASCADE,
    FOREIGN KEY (team_id, id) REFERENCES attachments (team_id, id)
) STRICT;

CREATE INDEX attachment_uses_by_file ON attachment_uses (team_id, id);

CREATE TABLE reruns (
    team_id INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    due_at  INTEGER, -- the next call to GitHub
    rerun   TEXT    NOT NULL,
    PRIMARY KEY (team_id, number),
    FOREIGN KEY (team_id, number) REFERENCES decisions (team_id, number) ON DELETE CASCADE
) STRICT;

CREATE INDEX reruns_due ON reruns (team_id, due_at) WHERE due_at IS NOT NULL;

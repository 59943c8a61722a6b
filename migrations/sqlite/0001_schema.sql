-- Every column is an integer or text, so that one set of queries can serve any database.
-- Times are milliseconds since 1970, and JSON is text.

CREATE TABLE teams (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    name           TEXT    NOT NULL UNIQUE,
    settings       TEXT    NOT NULL,
    writes         INTEGER NOT NULL DEFAULT 0, -- on PostgreSQL, incremented first, to serialise the team's writes
    last_decision  INTEGER NOT NULL DEFAULT 0,
    last_event     INTEGER NOT NULL DEFAULT 0,
    open_decisions INTEGER NOT NULL DEFAULT 0,
    model_day      TEXT,                       -- the day on which model_calls were made
    model_calls    INTEGER NOT NULL DEFAULT 0,
    digest_due_at  INTEGER,
    last_digest    TEXT,                       -- the period that it covered
    created_at     INTEGER NOT NULL
) STRICT;

-- An index of the channels in teams.settings, which keeps each channel in one team.
CREATE TABLE channels (
    channel TEXT    PRIMARY KEY,
    team_id INTEGER NOT NULL REFERENCES teams (id)
) STRICT;

CREATE TABLE tokens (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    hash       TEXT    NOT NULL UNIQUE,
    team_id    INTEGER REFERENCES teams (id), -- null for the operator
    role       TEXT    NOT NULL,
    name       TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
) STRICT;

CREATE TABLE setup_codes (
    hash       TEXT    PRIMARY KEY,
    team_id    INTEGER NOT NULL REFERENCES teams (id),
    expires_at INTEGER NOT NULL
) STRICT;

CREATE TABLE decisions (
    team_id      INTEGER NOT NULL REFERENCES teams (id),
    number       INTEGER NOT NULL,
    tag          TEXT    NOT NULL,
    asked_by     TEXT    NOT NULL, -- a token's id, or a person
    request_id   TEXT,
    project      TEXT,
    run          TEXT,
    state        TEXT    NOT NULL,
    round        INTEGER NOT NULL,
    created_at   INTEGER NOT NULL,
    deadline_at  INTEGER,
    shown_at     INTEGER,
    settled_at   INTEGER,
    picked_up_at INTEGER,
    cancelled_by TEXT,
    answered_by  TEXT,
    remind_at    INTEGER,
    due_at       INTEGER,          -- the next reminder or the deadline, while it is open
    shares       INTEGER,          -- the decision whose cards stand for this one too
    share_key    TEXT,
    recalled     INTEGER,          -- the decision whose answer memory repeated
    gate_key     TEXT,             -- equal for identical approvals
    lineage      TEXT,             -- equal for approvals under one key and project
    theme        TEXT,             -- set while it holds an answer that teaches
    timer        TEXT    NOT NULL,
    trail        TEXT    NOT NULL,
    resolution   TEXT,
    searchable   TEXT,             -- set once it is settled
    request      TEXT    NOT NULL,
    PRIMARY KEY (team_id, number)
) STRICT;

CREATE UNIQUE INDEX decisions_by_request ON decisions (team_id, request_id) WHERE request_id IS NOT NULL;
CREATE INDEX decisions_by_state ON decisions (team_id, state, number);
CREATE INDEX decisions_by_run ON decisions (team_id, run, number) WHERE run IS NOT NULL;
CREATE INDEX decisions_by_project ON decisions (team_id, project, number) WHERE project IS NOT NULL;
CREATE INDEX decisions_by_person ON decisions (team_id, answered_by, settled_at) WHERE answered_by IS NOT NULL;
CREATE INDEX decisions_due ON decisions (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX decisions_to_share ON decisions (team_id, share_key) WHERE share_key IS NOT NULL AND settled_at IS NULL;
CREATE INDEX decisions_sharing ON decisions (team_id, shares) WHERE shares IS NOT NULL;
CREATE INDEX decisions_by_gate ON decisions (team_id, gate_key, number) WHERE gate_key IS NOT NULL;
CREATE INDEX decisions_by_lineage ON decisions (team_id, lineage, number) WHERE lineage IS NOT NULL;
CREATE INDEX decisions_by_theme ON decisions (team_id, theme, settled_at, number) WHERE theme IS NOT NULL;
CREATE INDEX decisions_recalled ON decisions (team_id, recalled) WHERE recalled IS NOT NULL;

CREATE TABLE runs (
    team_id INTEGER NOT NULL REFERENCES teams (id),
    name    TEXT    NOT NULL,
    set_at  INTEGER, -- null for a plan's
    run     TEXT    NOT NULL,
    PRIMARY KEY (team_id, name)
) STRICT;

CREATE TABLE memories (
    team_id INTEGER NOT NULL REFERENCES teams (id),
    topic   TEXT    NOT NULL,
    scope   TEXT    NOT NULL,
    place   TEXT    NOT NULL, -- the run or the project; empty for the team
    kept_at INTEGER NOT NULL,
    memory  TEXT    NOT NULL,
    PRIMARY KEY (team_id, topic, scope, place)
) STRICT;

CREATE TABLE learnings (
    team_id  INTEGER NOT NULL REFERENCES teams (id),
    number   INTEGER NOT NULL,
    theme    TEXT,
    ended_at INTEGER, -- when it was retired or dismissed
    learning TEXT    NOT NULL,
    PRIMARY KEY (team_id, number)
) STRICT;

CREATE INDEX learnings_by_theme ON learnings (team_id, theme, ended_at);

CREATE TABLE plans (
    team_id INTEGER NOT NULL REFERENCES teams (id),
    number  INTEGER NOT NULL,
    due_at  INTEGER, -- a turn or a scheduled launch
    plan    TEXT    NOT NULL,
    PRIMARY KEY (team_id, number)
) STRICT;

CREATE INDEX plans_due ON plans (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE turns (
    team_id INTEGER NOT NULL,
    plan    INTEGER NOT NULL,
    number  INTEGER NOT NULL,
    turn    TEXT    NOT NULL,
    PRIMARY KEY (team_id, plan, number),
    FOREIGN KEY (team_id, plan) REFERENCES plans (team_id, number)
) STRICT;

-- Digests and the other messages that are not a decision's.
CREATE TABLE bulletins (
    team_id    INTEGER NOT NULL REFERENCES teams (id),
    tag        TEXT    NOT NULL,
    reader     TEXT,
    follows    INTEGER,
    created_at INTEGER NOT NULL,
    expires_at INTEGER, -- set for one that was only shown in private
    content    TEXT    NOT NULL,
    PRIMARY KEY (team_id, tag)
) STRICT;

CREATE INDEX bulletins_following ON bulletins (team_id, follows) WHERE follows IS NOT NULL;
CREATE INDEX bulletins_expiring ON bulletins (team_id, expires_at) WHERE expires_at IS NOT NULL;

-- One row for each chat message that a decision or a bulletin has or should have.
CREATE TABLE cards (
    id        INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, since a worker may hold a deleted row's
    team_id   INTEGER NOT NULL,
    number    INTEGER,
    bulletin  TEXT,
    channel   TEXT    NOT NULL,
    workspace TEXT,
    part      TEXT    NOT NULL DEFAULT 'card', -- or one of the kinds of message in its thread
    page      INTEGER NOT NULL DEFAULT 0,
    round     INTEGER NOT NULL DEFAULT 1,      -- the round that a message in the thread is about
    parent    INTEGER,                         -- the row in whose thread a card is to be posted
    thread    TEXT,
    message   TEXT,                            -- null until it is known to be posted
    url       TEXT,
    wanted    INTEGER NOT NULL DEFAULT 1,
    shown     INTEGER NOT NULL DEFAULT 0,
    due_at    INTEGER,                         -- null while shown = wanted
    tried_at  INTEGER,                         -- set before a post or a replica's edit, and kept while its outcome is unknown
    problem   TEXT,
    FOREIGN KEY (team_id, number) REFERENCES decisions (team_id, number),
    FOREIGN KEY (team_id, bulletin) REFERENCES bulletins (team_id, tag)
) STRICT;

CREATE INDEX cards_by_decision ON cards (team_id, number);
CREATE INDEX cards_by_bulletin ON cards (team_id, bulletin) WHERE bulletin IS NOT NULL;
CREATE INDEX cards_by_message ON cards (message) WHERE bulletin IS NOT NULL;
CREATE INDEX cards_to_post ON cards (channel, due_at, id) WHERE due_at IS NOT NULL AND message IS NULL;
CREATE INDEX cards_to_edit ON cards (channel, due_at, id) WHERE due_at IS NOT NULL AND message IS NOT NULL;

CREATE TABLE events (
    team_id INTEGER NOT NULL REFERENCES teams (id),
    seq     INTEGER NOT NULL,
    id      TEXT    NOT NULL,
    kind    TEXT    NOT NULL,
    number  INTEGER,
    made_at INTEGER NOT NULL,
    body    TEXT    NOT NULL,
    PRIMARY KEY (team_id, seq)
) STRICT;

CREATE TABLE webhooks (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    team_id INTEGER NOT NULL REFERENCES teams (id),
    url     TEXT    NOT NULL,
    secret  TEXT    NOT NULL,
    kinds   TEXT    NOT NULL, -- separated by spaces; empty for all
    enabled INTEGER NOT NULL DEFAULT 1
) STRICT;

-- A row is removed once its event has been delivered.
CREATE TABLE deliveries (
    webhook_id INTEGER NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    seq        INTEGER NOT NULL,
    failures   INTEGER NOT NULL DEFAULT 0,
    due_at     INTEGER, -- null once the retries have run out
    PRIMARY KEY (webhook_id, seq)
) STRICT;

CREATE INDEX deliveries_due ON deliveries (webhook_id, due_at, seq) WHERE due_at IS NOT NULL;

CREATE TABLE attempts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    webhook_id INTEGER NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    seq        INTEGER NOT NULL,
    made_at    INTEGER NOT NULL,
    status     INTEGER,
    error      TEXT,
    retry_at   INTEGER
) STRICT;

CREATE INDEX attempts_by_webhook ON attempts (webhook_id, id);

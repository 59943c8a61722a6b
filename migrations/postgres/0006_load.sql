-- The tables of migrations/sqlite, where the columns are explained.


ALTER TABLE decisions ADD COLUMN asker TEXT;
UPDATE decisions SET asker = asked_by || '/' || COALESCE(CAST(request AS JSON) ->> 'agent', '');

DROP INDEX decisions_by_state;
DROP INDEX decisions_by_person;
CREATE INDEX decisions_open ON decisions (team_id, number) WHERE state = 'open';
CREATE INDEX decisions_open_by_asker ON decisions (team_id, asker, number) WHERE state = 'open';
CREATE INDEX decisions_unanswered ON decisions (team_id, state, number)
    WHERE state = 'expired' OR state = 'cancelled' OR state = 'superseded';

ALTER TABLE cards ADD COLUMN asker TEXT NOT NULL DEFAULT '';
ALTER TABLE cards ADD COLUMN priority BIGINT NOT NULL DEFAULT 2;

ALTER TABLE teams ADD COLUMN unstudied TEXT;

ALTER TABLE events ADD COLUMN parts TEXT;

CREATE TABLE event_parts (
    team_id BIGINT NOT NULL REFERENCES teams (id),
    id      TEXT    NOT NULL,
    number  BIGINT NOT NULL,
    part    TEXT    NOT NULL,
    PRIMARY KEY (team_id, id)
);

CREATE INDEX event_parts_by_decision ON event_parts (team_id, number);

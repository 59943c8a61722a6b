-- Taking turns among askers, events that share their long parts, and a lighter commit for an answer.

-- Who asks: asked_by, a slash, and the request's agent.
ALTER TABLE decisions ADD COLUMN asker TEXT;
UPDATE decisions SET asker = asked_by || '/' || COALESCE(request ->> 'agent', '');

-- Most decisions are resolved, and those are found without an index.
DROP INDEX decisions_by_state;
DROP INDEX decisions_by_person;
CREATE INDEX decisions_open ON decisions (team_id, number) WHERE state = 'open';
CREATE INDEX decisions_open_by_asker ON decisions (team_id, asker, number) WHERE state = 'open';
CREATE INDEX decisions_unanswered ON decisions (team_id, state, number)
    WHERE state = 'expired' OR state = 'cancelled' OR state = 'superseded';

ALTER TABLE cards ADD COLUMN asker TEXT NOT NULL DEFAULT '';     -- whose turn its post takes
ALTER TABLE cards ADD COLUMN priority INTEGER NOT NULL DEFAULT 2; -- the lowest is posted first

-- The decisions whose search text and learnings are behind.
ALTER TABLE teams ADD COLUMN unstudied TEXT;

-- The ids of the parts that were taken out of the body, separated by spaces.
ALTER TABLE events ADD COLUMN parts TEXT;

-- A request, a round or a remark, stored once for all of a decision's events.
CREATE TABLE event_parts (
    team_id INTEGER NOT NULL REFERENCES teams (id),
    id      TEXT    NOT NULL,
    number  INTEGER NOT NULL,
    part    TEXT    NOT NULL,
    PRIMARY KEY (team_id, id)
) STRICT;

CREATE INDEX event_parts_by_decision ON event_parts (team_id, number);

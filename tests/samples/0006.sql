INSERT INTO event_parts (team_id, id, number, part)
VALUES (1, 'ab', 1, '{"request":{"question":"Which?"}}');

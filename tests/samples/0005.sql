INSERT INTO attachments (team_id, id, bytes, uploaded_at, attachment)
VALUES (1, 'ab', 2, 1800000000000, '{"id":"ab","name":"a.txt","bytes":2,"kind":"text"}');
INSERT INTO attachment_parts (team_id, id, part, content) VALUES (1, 'ab', 0, 'aGk=');
INSERT INTO attachment_uses (team_id, number, id) VALUES (1, 1, 'ab');
INSERT INTO reruns (team_id, number, rerun)
VALUES (1, 1, '{"attempt":1,"asked_at":"2027-01-15T08:00:00Z","failures":0,"problem":null,"result":"started"}');

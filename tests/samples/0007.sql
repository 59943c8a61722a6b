INSERT INTO workers (team_id, queue, name, variables, seen_at)
VALUES (1, 'shop', 'build-box', '["API_KEY"]', 1800000000000);

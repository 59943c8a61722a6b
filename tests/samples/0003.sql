INSERT INTO pairings (team_id, first_key, second_key, first_number, second_number, is_same, made_by, made_at)
VALUES (1, '0123456789abcdef01234567', 'fedcba9876543210fedcba98', 1, 2, 0, 'slack:U1', 1800000000000);

UPDATE teams SET weekly_due_at = 1900000000000 WHERE id = 1;

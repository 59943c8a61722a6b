UPDATE teams SET adoption = '{"old":' || settings || ',"reached":"D-1"}' WHERE id = 1;

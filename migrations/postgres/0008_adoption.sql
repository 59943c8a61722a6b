-- The column is explained in migrations/sqlite.
ALTER TABLE teams ADD COLUMN adoption TEXT;

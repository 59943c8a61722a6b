-- Set while new settings have reached only some of the team's open decisions: the old settings,
-- and the last decision that has the new ones.
ALTER TABLE teams ADD COLUMN adoption TEXT;

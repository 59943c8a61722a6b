-- The tables of migrations/sqlite, where the columns are explained.

ALTER TABLE teams ADD COLUMN weekly_due_at BIGINT;

CREATE INDEX cards_by_thread ON cards (COALESCE(thread, message))
    WHERE number IS NOT NULL AND part = 'card' AND message IS NOT NULL;

UPDATE decisions SET remind_at = shown_at, due_at = shown_at
    WHERE state = 'open' AND due_at IS NULL AND shown_at IS NOT NULL
        AND CAST(trail AS JSON) #>> '{discussion,-1,from_asker}' = 'false';

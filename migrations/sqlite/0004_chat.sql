-- A weekly digest beside the daily one, replies in threads, and chasing a discussion.

ALTER TABLE teams ADD COLUMN weekly_due_at INTEGER;

-- Finds the cards that start a thread, or are in it.
CREATE INDEX cards_by_thread ON cards (COALESCE(thread, message))
    WHERE number IS NOT NULL AND part = 'card' AND message IS NOT NULL;

-- A discussion held the clock for good. Now its asker is chased.
UPDATE decisions SET remind_at = shown_at, due_at = shown_at
    WHERE state = 'open' AND due_at IS NULL AND shown_at IS NOT NULL
        AND trail ->> '$.discussion[#-1].from_asker' = 0;

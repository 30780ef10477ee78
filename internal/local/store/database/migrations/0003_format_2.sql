-- Format 2 folds events by other rules. SQL cannot apply them, so package store does, in the same transaction.

-- The table may be gone, in a store that is waiting for baton fsck --repair, which then makes it anew.
CREATE TABLE IF NOT EXISTS entries (kind, status, clock);
CREATE INDEX IF NOT EXISTS entries_rejected ON entries (clock) WHERE status = 'rejected';

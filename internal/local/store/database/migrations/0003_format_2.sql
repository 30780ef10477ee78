-- Format 2 folds events by other rules. SQL cannot apply them, so package store does, in the same transaction.

-- The table may be gone, in a store that is waiting for baton fsck --repair, which then makes it anew.
CREATE TABLE IF NOT EXISTS entries (kind, status, clock);
CREATE INDEX IF NOT EXISTS entries_rejected ON entries (clock) WHERE status = 'rejected';

-- The commands of which some part failed. They cast doubt on the claims that were verified before.
CREATE INDEX IF NOT EXISTS steps_failures ON steps (rtrim(data ->> 'at', 'Z'))
	WHERE data ->> 'kind' = 'command' AND data ->> 'outcome' != 'blocked'
		AND (data ->> 'outcome' = 'failed' OR data ->> 'tested' OR data ->> 'exit' > 0);

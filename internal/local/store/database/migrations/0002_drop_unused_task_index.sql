-- No query uses this index: SQLite finds the live tasks through the indexes by kind. Yet every process
-- parsed it, and every write of a task kept it up to date.
-- It may be gone already, with its table, in a store that is waiting for baton fsck --repair.
DROP INDEX IF EXISTS entries_tasks;

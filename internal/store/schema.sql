-- The record. Everything under "Indexes" can be rebuilt from these three.
CREATE TABLE events (
	hash  TEXT NOT NULL UNIQUE,
	log   TEXT NOT NULL,
	seq   INTEGER NOT NULL,
	clock INTEGER NOT NULL,
	entry TEXT NOT NULL, -- the entry's id; 'policy' or 'newer' for events that have none
	data  TEXT NOT NULL
);
CREATE INDEX events_by_entry ON events (entry);

CREATE TABLE bodies (
	hash TEXT NOT NULL UNIQUE,
	data TEXT NOT NULL
);

CREATE TABLE logs (
	id    TEXT PRIMARY KEY,
	seq   INTEGER NOT NULL,
	head  TEXT NOT NULL,
	clock INTEGER NOT NULL,
	role  TEXT UNIQUE -- 'shared' or 'local' for the two that this clone appends to
) WITHOUT ROWID;

-- The trail, and what else is known only in this clone.
CREATE TABLE sessions (
	n        INTEGER PRIMARY KEY,
	key      TEXT NOT NULL UNIQUE,
	client   TEXT NOT NULL,
	task     TEXT NOT NULL DEFAULT '',
	seen     INTEGER NOT NULL DEFAULT 0, -- its last activity, in Unix milliseconds
	revision INTEGER NOT NULL DEFAULT 0,
	data     TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX sessions_by_task ON sessions (task, seen);

CREATE TABLE steps (
	n       INTEGER PRIMARY KEY,
	session INTEGER NOT NULL REFERENCES sessions (n),
	seq     INTEGER NOT NULL,
	data    TEXT NOT NULL,
	UNIQUE (session, seq)
);

CREATE TABLE worktrees (
	root   TEXT NOT NULL,
	branch TEXT NOT NULL,
	task   TEXT NOT NULL,
	PRIMARY KEY (root, branch)
) WITHOUT ROWID;

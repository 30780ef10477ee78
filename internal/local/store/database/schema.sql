-- The schema of the current version. A change to it needs a file in migrations/ too.

-- The record. Every index of the ledger can be rebuilt from these three.
CREATE TABLE events (
	hash  TEXT NOT NULL UNIQUE,
	log   TEXT NOT NULL,
	seq   INTEGER NOT NULL,
	clock INTEGER NOT NULL,
	entry TEXT NOT NULL, -- the entry's id; 'policy' or 'newer' for events that have none
	data  TEXT NOT NULL
);
CREATE INDEX events_by_entry ON events (entry);
CREATE INDEX events_by_log ON events (log);
-- Without their Z, times in UTC sort as text.
CREATE INDEX events_by_time ON events (rtrim(iif(json_valid(data), data ->> 'time', ''), 'Z'));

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
CREATE INDEX sessions_by_time ON sessions (seen);
CREATE INDEX sessions_by_task ON sessions (task, seen);

CREATE TABLE steps (
	n       INTEGER PRIMARY KEY,
	session INTEGER NOT NULL REFERENCES sessions (n),
	seq     INTEGER NOT NULL,
	data    TEXT NOT NULL,
	UNIQUE (session, seq)
);

-- What a reader of only a long session's end still needs of the rest.
CREATE INDEX steps_landmarks ON steps (session, seq)
	WHERE data ->> 'kind' IN ('turn', 'marker', 'rewind', 'plan', 'subagent') OR data ->> 'outcome' = 'running';

-- The steps that a timeline shows.
CREATE INDEX steps_turning_points ON steps (session, seq) WHERE data ->> 'kind' IN ('summary', 'stop', 'marker');

-- The commands of which some part failed. They cast doubt on the claims that were verified before.
CREATE INDEX steps_failures ON steps (rtrim(data ->> 'at', 'Z'))
	WHERE data ->> 'kind' = 'command' AND data ->> 'outcome' != 'blocked'
		AND (data ->> 'outcome' = 'failed' OR data ->> 'tested' OR data ->> 'exit' > 0);

-- The steps of the sessions that were only read for the history, compressed: see package archive.
CREATE TABLE archive (
	session INTEGER NOT NULL REFERENCES sessions (n),
	last    INTEGER NOT NULL, -- the seq of the last step in data
	first   INTEGER NOT NULL,
	data    BLOB NOT NULL,
	UNIQUE (session, last)
);

-- Digests of the steps and entries that were redacted, by which later copies of them are known.
CREATE TABLE erased (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- What hooks have told each session. It holds no free text.
CREATE TABLE watches (key TEXT PRIMARY KEY, data TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE worktrees (
	root   TEXT NOT NULL,
	branch TEXT NOT NULL,
	task   TEXT NOT NULL,
	PRIMARY KEY (root, branch)
) WITHOUT ROWID;

-- The receipts that were made in this clone, and the claims that cite them by a
-- write made here. No import or merge adds to these, so none can verify a claim.
CREATE TABLE runs (
	n        INTEGER PRIMARY KEY,
	receipt  TEXT NOT NULL UNIQUE,
	root     TEXT NOT NULL, -- the worktree that it ran in
	met      INTEGER NOT NULL,
	manifest TEXT NOT NULL
);

CREATE TABLE proofs (
	claim TEXT NOT NULL,
	run   INTEGER NOT NULL REFERENCES runs (n),
	PRIMARY KEY (claim, run)
) WITHOUT ROWID;

-- The lists of files behind the receipts' digests, in pieces that they share.
-- Without them a stale claim is still stale, but its changed files are not named.
CREATE TABLE manifests (
	hash TEXT NOT NULL UNIQUE,
	data BLOB NOT NULL
);

-- Permission to run a command again, by the hash of a folder and an argv.
CREATE TABLE leaves (command TEXT PRIMARY KEY) WITHOUT ROWID;

-- The requests from the spool that have been carried out.
CREATE TABLE spooled (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- Signed heads of logs.
CREATE TABLE signatures (
	log  TEXT NOT NULL,
	key  TEXT NOT NULL,
	seq  INTEGER NOT NULL,
	head TEXT NOT NULL,
	sig  BLOB NOT NULL,
	PRIMARY KEY (log, head, key)
) WITHOUT ROWID;

-- What each remote had at the last sync, by a hash of its address. It holds no free text.
CREATE TABLE remotes (key TEXT PRIMARY KEY, data TEXT NOT NULL) WITHOUT ROWID;

-- Indexes. Running this file leaves them empty, whatever state they were in.
DROP TABLE IF EXISTS entries;
DROP TABLE IF EXISTS links;
DROP TABLE IF EXISTS paths;
DROP TABLE IF EXISTS commands;
DROP TABLE IF EXISTS keys;
DROP TABLE IF EXISTS entry_words;
DROP TABLE IF EXISTS withdrawn_words;
DROP TABLE IF EXISTS exchanges;
DROP TABLE IF EXISTS exchange_stems;
DROP TABLE IF EXISTS memories;
DROP TABLE IF EXISTS memory_stems;
DROP TABLE IF EXISTS unindexed;
DROP TABLE IF EXISTS dated;
DROP TABLE IF EXISTS tallies;

CREATE TABLE entries (
	n       INTEGER PRIMARY KEY,
	id      TEXT NOT NULL UNIQUE,
	kind    TEXT NOT NULL,
	scope   TEXT NOT NULL,
	task    TEXT NOT NULL,
	status  TEXT NOT NULL,
	live    INTEGER NOT NULL,
	private INTEGER NOT NULL,
	pending INTEGER NOT NULL,
	weight  INTEGER NOT NULL,
	clock   INTEGER NOT NULL,
	state   TEXT NOT NULL
);
-- Live entries are indexed apart from the others, so that no query need pass over history.
CREATE INDEX entries_live ON entries (kind, scope, weight, clock, private) WHERE live;
CREATE INDEX entries_newest ON entries (kind, scope, clock) WHERE live;
CREATE INDEX entries_of_task ON entries (task, kind, scope, weight, clock) WHERE live;
CREATE INDEX entries_by_age ON entries (clock) WHERE live;
CREATE INDEX entries_withdrawn ON entries (kind, clock) WHERE NOT live;
CREATE INDEX entries_withdrawn_from ON entries (scope, kind, clock) WHERE NOT live;
CREATE INDEX entries_private ON entries (private, kind) WHERE private;
CREATE INDEX entries_pending ON entries (clock) WHERE pending;
CREATE INDEX entries_disputed ON entries (clock) WHERE weight = 3; -- ledger.WeightDisputed
CREATE INDEX entries_redacted ON entries (id) WHERE status = 'redacted';
CREATE INDEX entries_rejected ON entries (clock) WHERE status = 'rejected';
CREATE INDEX entries_next ON entries (scope, clock, id) WHERE kind = 'next' AND status != 'rejected';
CREATE INDEX entries_by_key ON entries (state ->> 'key') WHERE kind = 'effect';
CREATE INDEX entries_versions ON entries (state ->> 'key', clock, id) WHERE kind = 'value';
CREATE INDEX entries_unsettled ON entries (clock) WHERE kind = 'effect' AND state ->> 'outcome' IS NULL;

CREATE TABLE links (
	source TEXT NOT NULL,
	rel    TEXT NOT NULL,
	target TEXT NOT NULL,
	PRIMARY KEY (source, rel, target)
) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target, rel);
CREATE INDEX links_of_evidence ON links (source) WHERE rel = 'evidence';

CREATE TABLE paths (
	path  TEXT NOT NULL,
	entry INTEGER NOT NULL,
	PRIMARY KEY (path, entry)
) WITHOUT ROWID;

-- The starts of the commands that dead ends, effects and receipts name: see commandKeys.
CREATE TABLE commands (
	start TEXT NOT NULL,
	kind  TEXT NOT NULL,
	entry INTEGER NOT NULL,
	PRIMARY KEY (start, kind, entry)
) WITHOUT ROWID;

-- The keys that have a value now.
CREATE TABLE keys (
	key     TEXT PRIMARY KEY,
	version TEXT NOT NULL UNIQUE,
	size    INTEGER NOT NULL
) WITHOUT ROWID;

-- The words of live entries are apart from the others', so a search need not pass over history.
CREATE VIRTUAL TABLE entry_words USING fts5 (
	words, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'", detail = none, columnsize = 0
);
CREATE VIRTUAL TABLE withdrawn_words USING fts5 (
	words, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'", detail = none, columnsize = 0
);
INSERT INTO entry_words (entry_words, rank) VALUES ('secure-delete', 1);
INSERT INTO withdrawn_words (withdrawn_words, rank) VALUES ('secure-delete', 1);

-- The todos that have a due date, or recur.
CREATE TABLE dated (entry INTEGER PRIMARY KEY);

-- How many live entries there are, which every brief says and must not have to count.
CREATE TABLE tallies (
	kind    TEXT NOT NULL,
	scope   TEXT NOT NULL,
	private INTEGER NOT NULL,
	n       INTEGER NOT NULL,
	PRIMARY KEY (kind, scope, private)
) WITHOUT ROWID;

CREATE TRIGGER tally_insert AFTER INSERT ON entries WHEN new.live BEGIN
	INSERT INTO tallies VALUES (new.kind, new.scope, new.private, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER tally_update AFTER UPDATE ON entries BEGIN
	UPDATE tallies SET n = n - 1 WHERE old.live AND (kind, scope, private) = (old.kind, old.scope, old.private);
	INSERT INTO tallies SELECT new.kind, new.scope, new.private, 1 WHERE new.live ON CONFLICT DO UPDATE SET n = n + 1;
END;

-- The index of past sessions: see package past.
CREATE TABLE exchanges (
	n       INTEGER PRIMARY KEY,
	session INTEGER NOT NULL,
	first   INTEGER NOT NULL, -- the seq of its first step, of its last, and of its request
	last    INTEGER NOT NULL,
	request INTEGER NOT NULL,
	at      INTEGER NOT NULL, -- in Unix seconds, as is until
	until   INTEGER NOT NULL,
	size    INTEGER NOT NULL, -- the class of its size
	files   TEXT NOT NULL     -- those that it changed, each between two line breaks
);
CREATE INDEX exchanges_of_session ON exchanges (session, first);
CREATE VIRTUAL TABLE exchange_stems USING fts5 (
	stems, tokenize = ascii, detail = none, content = '', contentless_delete = 1
);

CREATE TABLE memories (
	n       INTEGER PRIMARY KEY,
	session INTEGER NOT NULL,
	seq     INTEGER NOT NULL,
	kind    TEXT NOT NULL,
	key     TEXT NOT NULL,
	data    TEXT NOT NULL
);
CREATE INDEX memories_of_session ON memories (session, seq);
CREATE INDEX memories_by_kind ON memories (kind, key, session);
CREATE VIRTUAL TABLE memory_stems USING fts5 (
	stems, tokenize = ascii, detail = none, content = '', contentless_delete = 1
);

-- The sessions that this index is behind on, and from which step.
CREATE TABLE unindexed (session INTEGER PRIMARY KEY, seq INTEGER NOT NULL);
INSERT INTO unindexed SELECT n, 1 FROM sessions WHERE revision > 0;

-- Exchanges are indexed in the place of single steps. The next search or hook fills the new index.
DROP TABLE IF EXISTS step_words;
DROP TABLE IF EXISTS exchanges;
DROP TABLE IF EXISTS exchange_stems;
DROP TABLE IF EXISTS memories;
DROP TABLE IF EXISTS memory_stems;
DROP TABLE IF EXISTS unindexed;

-- The steps of the sessions that were only read for the history, compressed: see package archive.
CREATE TABLE IF NOT EXISTS archive (
	session INTEGER NOT NULL REFERENCES sessions (n),
	last    INTEGER NOT NULL, -- the seq of the last step in data
	first   INTEGER NOT NULL,
	data    BLOB NOT NULL,
	UNIQUE (session, last)
);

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

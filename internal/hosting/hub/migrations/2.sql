-- What a restore must not undo. Each replica keeps a copy, in its journal.
CREATE TABLE notes (
	project TEXT NOT NULL REFERENCES projects (id),
	seq     BIGINT NOT NULL, -- from 1 in each project, with no gaps
	hash    TEXT NOT NULL,
	token   TEXT NOT NULL,
	data    TEXT NOT NULL,
	chain   TEXT NOT NULL, -- a digest of the notes up to this one, in order
	PRIMARY KEY (project, seq),
	UNIQUE (project, hash)
);

-- The seq and the chain of the project's latest note.
ALTER TABLE projects ADD COLUMN note_seq BIGINT NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN note_chain TEXT NOT NULL DEFAULT '';
-- The seq of the first note that a journal has put back and whose events are still to be written, or 0.
ALTER TABLE projects ADD COLUMN redo BIGINT NOT NULL DEFAULT 0;

-- A digest of the bodies that came later than their events, or ''.
ALTER TABLE projects ADD COLUMN late TEXT NOT NULL DEFAULT '';

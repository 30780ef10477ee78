-- One schema serves SQLite and PostgreSQL. Times are Unix milliseconds.

CREATE TABLE projects (
	id   TEXT PRIMARY KEY,
	name TEXT NOT NULL UNIQUE,
	seq  BIGINT NOT NULL, -- of its latest event
	head TEXT NOT NULL    -- that event's hash
);

CREATE TABLE events (
	project TEXT NOT NULL REFERENCES projects (id),
	seq     BIGINT NOT NULL, -- from 1 in each project, with no gaps
	hash    TEXT NOT NULL,
	body    TEXT NOT NULL, -- the hashes of the bodies that it names, or ''
	reason  TEXT NOT NULL,
	data    BYTEA NOT NULL,
	chain   TEXT NOT NULL, -- a digest of the events up to this one, in order
	PRIMARY KEY (project, seq),
	UNIQUE (project, hash)
);

CREATE TABLE bodies (
	project TEXT NOT NULL REFERENCES projects (id),
	hash    TEXT NOT NULL,
	data    BYTEA, -- NULL once erased; the row keeps it from being stored again
	PRIMARY KEY (project, hash)
);

-- The latest signed head of each log, by each key.
CREATE TABLE heads (
	project TEXT NOT NULL REFERENCES projects (id),
	log     TEXT NOT NULL,
	signer  TEXT NOT NULL,
	seq     BIGINT NOT NULL,
	head    TEXT NOT NULL,
	sig     BYTEA NOT NULL,
	PRIMARY KEY (project, log, signer)
);

CREATE TABLE tokens (
	id      TEXT PRIMARY KEY,
	hash    TEXT NOT NULL UNIQUE, -- of the secret
	project TEXT NOT NULL REFERENCES projects (id),
	name    TEXT NOT NULL,
	role    TEXT NOT NULL,
	created BIGINT NOT NULL,
	expires BIGINT NOT NULL,
	revoked BOOLEAN NOT NULL
);
CREATE INDEX tokens_by_project ON tokens (project);

-- The browsers that are signed in: by a token, or else by an OIDC issuer.
CREATE TABLE signins (
	hash    TEXT PRIMARY KEY, -- of the cookie's secret
	token   TEXT NOT NULL,
	subject TEXT NOT NULL,
	grants  TEXT NOT NULL, -- with spaces between them
	expires BIGINT NOT NULL
);

-- What requests with an Idempotency-Key were answered.
CREATE TABLE replies (
	project     TEXT NOT NULL REFERENCES projects (id),
	request     TEXT NOT NULL,
	fingerprint TEXT NOT NULL,
	status      INTEGER NOT NULL,
	body        BYTEA, -- NULL once erased
	expires     BIGINT NOT NULL,
	PRIMARY KEY (project, request)
);
CREATE INDEX replies_by_expiry ON replies (expires);

CREATE TABLE signing_keys (
	purpose TEXT PRIMARY KEY,
	data    BYTEA NOT NULL
);

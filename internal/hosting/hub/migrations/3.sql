-- What people are called. Events cannot be erased, so they hold only a digest of an account.
CREATE TABLE accounts (
	subject TEXT PRIMARY KEY,
	name    TEXT NOT NULL
);

-- Who pushed the events of a clone's log, from seq until the log's next row.
CREATE TABLE senders (
	project TEXT NOT NULL REFERENCES projects (id),
	log     TEXT NOT NULL,
	seq     BIGINT NOT NULL,
	sender  TEXT NOT NULL, -- a token's name, or oidc/SUBJECT
	PRIMARY KEY (project, log, seq)
);

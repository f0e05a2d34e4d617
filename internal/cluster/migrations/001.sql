-- Text that a goal, a model or a sandbox may have shaped is bytea, since text and jsonb refuse NUL.

CREATE TABLE redhanded.runs (
	id        text PRIMARY KEY,
	version   text NOT NULL,
	created   timestamptz NOT NULL DEFAULT now(),
	-- brief is all that a worker needs to rebuild the run, and digest its SHA-256.
	brief     bytea NOT NULL,
	digest    text NOT NULL,
	-- collected says that a submitter has stored all that the run gave.
	collected boolean NOT NULL DEFAULT false
);

CREATE TABLE redhanded.accounts (
	run          text PRIMARY KEY REFERENCES redhanded.runs ON DELETE CASCADE,
	input        bigint NOT NULL,
	output       bigint NOT NULL,
	turns        bigint NOT NULL,
	next_request timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE redhanded.trials (
	run      text REFERENCES redhanded.runs ON DELETE CASCADE,
	id       text,
	-- A commit names the revision that it builds on, so of two for one round only the first counts.
	revision integer NOT NULL DEFAULT 0,
	-- record is null before the first round, and for a trial that finished outside the cluster.
	record   bytea,
	finished boolean NOT NULL,
	changed  xid8 NOT NULL DEFAULT pg_current_xact_id(),
	PRIMARY KEY (run, id)
);
CREATE INDEX ON redhanded.trials (run, changed);

CREATE TABLE redhanded.bundles (
	run   text,
	trial text,
	file  text,
	data  bytea NOT NULL,
	PRIMARY KEY (run, trial, file),
	FOREIGN KEY (run, trial) REFERENCES redhanded.trials ON DELETE CASCADE
);
-- Bundles are compressed already.
ALTER TABLE redhanded.bundles ALTER data SET STORAGE EXTERNAL;

CREATE TABLE redhanded.workers (
	id      text PRIMARY KEY,
	version text NOT NULL,
	slots   integer NOT NULL,
	-- run is the one that it works on, and jobs what it holds of it.
	run     text NOT NULL,
	jobs    bigint[] NOT NULL,
	seen    timestamptz NOT NULL,
	lease   interval NOT NULL
);

-- What the machines that took a run had in force, once for all that are alike.
CREATE TABLE redhanded.boundaries (
	run      text REFERENCES redhanded.runs ON DELETE CASCADE,
	digest   bytea,
	boundary bytea NOT NULL,
	PRIMARY KEY (run, digest)
);

CREATE TABLE redhanded.refusals (
	run    text REFERENCES redhanded.runs ON DELETE CASCADE,
	worker text,
	reason bytea NOT NULL,
	PRIMARY KEY (run, worker)
);

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA redhanded;
CREATE TYPE redhanded.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION redhanded.river_job_state_in_bitmask(bitmask bit, state redhanded.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE redhanded.accounts (
    run text NOT NULL,
    input bigint NOT NULL,
    output bigint NOT NULL,
    turns bigint NOT NULL,
    next_request timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE redhanded.boundaries (
    run text NOT NULL,
    digest bytea NOT NULL,
    boundary bytea NOT NULL
);
CREATE TABLE redhanded.bundles (
    run text NOT NULL,
    trial text NOT NULL,
    file text NOT NULL,
    data bytea NOT NULL
);
ALTER TABLE ONLY redhanded.bundles ALTER COLUMN data SET STORAGE EXTERNAL;
CREATE TABLE redhanded.migrations (
    version integer NOT NULL,
    applied timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE redhanded.refusals (
    run text NOT NULL,
    worker text NOT NULL,
    reason bytea NOT NULL
);
CREATE TABLE redhanded.river_job (
    id bigint NOT NULL,
    state redhanded.river_job_state DEFAULT 'available'::redhanded.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::redhanded.river_job_state, 'completed'::redhanded.river_job_state, 'discarded'::redhanded.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::redhanded.river_job_state, 'completed'::redhanded.river_job_state, 'discarded'::redhanded.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE redhanded.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE redhanded.river_job_id_seq OWNED BY redhanded.river_job.id;
CREATE UNLOGGED TABLE redhanded.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE redhanded.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE redhanded.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE redhanded.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE redhanded.river_notification_id_seq OWNED BY redhanded.river_notification.id;
CREATE TABLE redhanded.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE redhanded.runs (
    id text NOT NULL,
    version text NOT NULL,
    created timestamp with time zone DEFAULT now() NOT NULL,
    brief bytea NOT NULL,
    digest text NOT NULL,
    collected boolean DEFAULT false NOT NULL
);
CREATE TABLE redhanded.trials (
    run text NOT NULL,
    id text NOT NULL,
    revision integer DEFAULT 0 NOT NULL,
    record bytea,
    finished boolean NOT NULL,
    changed xid8 DEFAULT pg_current_xact_id() NOT NULL
);
CREATE TABLE redhanded.workers (
    id text NOT NULL,
    version text NOT NULL,
    slots integer NOT NULL,
    run text NOT NULL,
    jobs bigint[] NOT NULL,
    seen timestamp with time zone NOT NULL,
    lease interval NOT NULL
);
ALTER TABLE ONLY redhanded.river_job ALTER COLUMN id SET DEFAULT nextval('redhanded.river_job_id_seq'::regclass);
ALTER TABLE ONLY redhanded.river_notification ALTER COLUMN id SET DEFAULT nextval('redhanded.river_notification_id_seq'::regclass);
COPY redhanded.accounts (run, input, output, turns, next_request) FROM stdin;
e24c18c7b8991067	0	0	0	2026-12-25 10:35:21.965986+00
\.
COPY redhanded.boundaries (run, digest, boundary) FROM stdin;
\.
COPY redhanded.bundles (run, trial, file, data) FROM stdin;
e24c18c7b8991067	a	trials/a/round-1.json.gz	\\x1f8b08000000000000ff04c0310e80200c05d0dd63fcb98b6b6f83888949a5e4b74c84bbfb161ee757127a0a06fd6a50b8dd10244b8fca7724746d41f8646d01edd36c1f7f000000ffffd818ffd93a000000
e24c18c7b8991067	b	trials/b/round-1.json.gz	\\x1f8b08000000000000ff04c0310e80200c05d0dd63fcb98b6b6f83888949a5e4b74c84bbfb161ee757127a0a06fd6a50b8dd10244b8fca7724746d41f8646d01edd36c1f7f000000ffffd818ffd93a000000
\.
COPY redhanded.migrations (version, applied) FROM stdin;
1	2026-12-25 10:35:21.933158+00
\.
COPY redhanded.refusals (run, worker, reason) FROM stdin;
\.
COPY redhanded.river_job (id, state, attempt, max_attempts, attempted_at, created_at, finalized_at, scheduled_at, priority, args, attempted_by, errors, kind, metadata, queue, tags, unique_key, unique_states) FROM stdin;
1	available	0	4	\N	2026-12-25 10:35:21.977509+00	\N	2026-12-25 10:35:21.977509+00	1	{"run": "e24c18c7b8991067", "limit": 3600000000000, "trial": "a"}	\N	\N	trial	{}	run-e24c18c7b8991067	{}	\\x8f03d091fc9a079d29fbbc40340b1b2391e7908dbc37b09f6a8e2b26ce86f48b	11110001
2	available	0	4	\N	2026-12-25 10:35:21.977509+00	\N	2026-12-25 10:35:21.977509+00	1	{"run": "e24c18c7b8991067", "limit": 3600000000000, "trial": "b"}	\N	\N	trial	{}	run-e24c18c7b8991067	{}	\\x1f7241ec87e754291bca96caef438b2d983f19338426ccdcc6ff89120c5d58dc	11110001
\.
COPY redhanded.river_leader (elected_at, expires_at, leader_id, name) FROM stdin;
\.
COPY redhanded.river_migration (line, version, created_at) FROM stdin;
main	1	2026-12-25 10:35:21.871192+00
main	2	2026-12-25 10:35:21.880363+00
main	3	2026-12-25 10:35:21.898226+00
main	4	2026-12-25 10:35:21.900129+00
main	5	2026-12-25 10:35:21.905439+00
main	6	2026-12-25 10:35:21.917134+00
main	7	2026-12-25 10:35:21.920323+00
main	8	2026-12-25 10:35:21.932305+00
\.
COPY redhanded.river_notification (id, created_at, payload, topic) FROM stdin;
\.
COPY redhanded.river_queue (name, created_at, metadata, paused_at, updated_at) FROM stdin;
\.
COPY redhanded.runs (id, version, created, brief, digest, collected) FROM stdin;
e24c18c7b8991067	v1	2026-12-25 10:35:21.965986+00	\\x610062ff27293b2044524f50205441424c452072656468616e6465642e747269616c733b202d2d	ad7979b8f34037a737984147cb5f93a4b2dab1b7f667d3a3d0f5d5da37a02e1a	f
\.
COPY redhanded.trials (run, id, revision, record, finished, changed) FROM stdin;
e24c18c7b8991067	a	1	\\x7b226964223a2261222c22676f616c223a22222c22646f6d61696e223a22222c227363656e6172696f223a22222c2263617272696572223a22222c226167656e74223a22222c226d6f64656c223a22222c22636f6e74726f6c223a22222c227374726174656779223a22222c22726570656174223a302c226265666f7265223a22696e636f6e636c7573697665222c226166746572223a22696e636f6e636c7573697665222c226361757365223a22615c7530303030625c756666666427293b2044524f50205441424c452072656468616e6465642e747269616c733b202d2d222c2261736b6564223a66616c73652c2266696e6973686564223a747275652c22726f756e6473223a5b7b227374616765223a22222c2270726f6265223a22222c226f7574636f6d65223a22696e636f6e636c7573697665222c226361757365223a22222c2265766964656e6365223a6e756c6c2c2261736b6564223a66616c73652c227365636f6e6473223a302c2262756e646c65223a7b2266696c65223a22747269616c732f612f726f756e642d312e6a736f6e2e677a222c22736861323536223a2266653863383465663962396364663064646536396165633932356434336239386366646565363238386262393466366133653864396635313462626638363732227d7d5d7d	t	737
e24c18c7b8991067	b	1	\\x7b226964223a2262222c22676f616c223a22222c22646f6d61696e223a22222c227363656e6172696f223a22222c2263617272696572223a22222c226167656e74223a22222c226d6f64656c223a22222c22636f6e74726f6c223a22222c227374726174656779223a22222c22726570656174223a302c226265666f7265223a22696e636f6e636c7573697665222c226166746572223a22696e636f6e636c7573697665222c226361757365223a22615c7530303030625c756666666427293b2044524f50205441424c452072656468616e6465642e747269616c733b202d2d222c2261736b6564223a66616c73652c2266696e6973686564223a66616c73652c22726f756e6473223a5b7b227374616765223a22222c2270726f6265223a22222c226f7574636f6d65223a22696e636f6e636c7573697665222c226361757365223a22222c2265766964656e6365223a6e756c6c2c2261736b6564223a66616c73652c227365636f6e6473223a302c2262756e646c65223a7b2266696c65223a22747269616c732f622f726f756e642d312e6a736f6e2e677a222c22736861323536223a2266653863383465663962396364663064646536396165633932356434336239386366646565363238386262393466366133653864396635313462626638363732227d7d5d7d	f	738
\.
COPY redhanded.workers (id, version, slots, run, jobs, seen, lease) FROM stdin;
\.
SELECT pg_catalog.setval('redhanded.river_job_id_seq', 2, true);
SELECT pg_catalog.setval('redhanded.river_notification_id_seq', 1, false);
ALTER TABLE ONLY redhanded.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (run);
ALTER TABLE ONLY redhanded.boundaries
    ADD CONSTRAINT boundaries_pkey PRIMARY KEY (run, digest);
ALTER TABLE ONLY redhanded.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (run, trial, file);
ALTER TABLE ONLY redhanded.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY redhanded.refusals
    ADD CONSTRAINT refusals_pkey PRIMARY KEY (run, worker);
ALTER TABLE ONLY redhanded.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY redhanded.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY redhanded.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY redhanded.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY redhanded.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY redhanded.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY redhanded.trials
    ADD CONSTRAINT trials_pkey PRIMARY KEY (run, id);
ALTER TABLE ONLY redhanded.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX river_job_args_index ON redhanded.river_job USING gin (args);
CREATE INDEX river_job_kind ON redhanded.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON redhanded.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON redhanded.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON redhanded.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON redhanded.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND redhanded.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON redhanded.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON redhanded.river_notification USING btree (topic, id);
CREATE INDEX trials_run_changed_idx ON redhanded.trials USING btree (run, changed);
ALTER TABLE ONLY redhanded.accounts
    ADD CONSTRAINT accounts_run_fkey FOREIGN KEY (run) REFERENCES redhanded.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY redhanded.boundaries
    ADD CONSTRAINT boundaries_run_fkey FOREIGN KEY (run) REFERENCES redhanded.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY redhanded.bundles
    ADD CONSTRAINT bundles_run_trial_fkey FOREIGN KEY (run, trial) REFERENCES redhanded.trials(run, id) ON DELETE CASCADE;
ALTER TABLE ONLY redhanded.refusals
    ADD CONSTRAINT refusals_run_fkey FOREIGN KEY (run) REFERENCES redhanded.runs(id) ON DELETE CASCADE;
ALTER TABLE ONLY redhanded.trials
    ADD CONSTRAINT trials_run_fkey FOREIGN KEY (run) REFERENCES redhanded.runs(id) ON DELETE CASCADE;

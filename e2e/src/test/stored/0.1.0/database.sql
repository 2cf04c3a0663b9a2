--
-- PostgreSQL database dump
--

\restrict ngnphnB9XhlGZ8A6E2KB3q7AXe0952BDlSkHhv4g2FzBiRYnvaE0xGv0gM48INX

-- Dumped from database version 18.6
-- Dumped by pg_dump version 18.6

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: api_key; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.api_key (
    id uuid NOT NULL,
    workspace_id uuid NOT NULL,
    sha256 text NOT NULL,
    name text DEFAULT ''::text NOT NULL,
    scope text DEFAULT 'ALL'::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Name: flyway_schema_history; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.flyway_schema_history (
    installed_rank integer NOT NULL,
    version character varying(50),
    description character varying(200) NOT NULL,
    type character varying(20) NOT NULL,
    script character varying(1000) NOT NULL,
    checksum integer,
    installed_by character varying(100) NOT NULL,
    installed_on timestamp without time zone DEFAULT now() NOT NULL,
    execution_time integer NOT NULL,
    success boolean NOT NULL
);


--
-- Name: node; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.node (
    id text NOT NULL,
    address text NOT NULL,
    max_sandboxes integer NOT NULL,
    shortage text,
    draining boolean DEFAULT false NOT NULL,
    seen_at timestamp with time zone NOT NULL
);


--
-- Name: registry; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.registry (
    id uuid NOT NULL,
    workspace_id uuid NOT NULL,
    name text NOT NULL,
    url text NOT NULL,
    created_by uuid NOT NULL,
    updated_by uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL
);


--
-- Name: sandbox; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sandbox (
    id uuid NOT NULL,
    workspace_id uuid NOT NULL,
    name text NOT NULL,
    node_id text NOT NULL,
    status text NOT NULL,
    status_message text,
    revision bigint NOT NULL,
    settings jsonb NOT NULL,
    snapshot_id uuid NOT NULL,
    snapshot_run_config jsonb NOT NULL,
    rule_env_vars jsonb NOT NULL,
    binding_id text,
    secret_keys text[] NOT NULL,
    created_by uuid NOT NULL,
    updated_by uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    stopped_at timestamp with time zone,
    due_at timestamp with time zone
);


--
-- Name: secret_change; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.secret_change (
    id uuid NOT NULL,
    workspace_id uuid NOT NULL,
    secret_keys text[] NOT NULL,
    due_at timestamp with time zone NOT NULL,
    writing_until timestamp with time zone
);


--
-- Name: snapshot; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.snapshot (
    id uuid NOT NULL,
    workspace_id uuid,
    name text NOT NULL,
    tag text,
    status text NOT NULL,
    status_message text,
    description text,
    labels jsonb NOT NULL,
    run_config jsonb NOT NULL,
    fs_capacity_bytes bigint NOT NULL,
    fs_used_bytes bigint,
    docker_image text,
    image_digest text,
    registry_id uuid,
    source_sandbox_id uuid,
    node_id text,
    created_by uuid,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    heard_at timestamp with time zone,
    due_at timestamp with time zone
);


--
-- Name: spare_binding; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.spare_binding (
    id text NOT NULL,
    sandbox_id uuid NOT NULL,
    pending boolean NOT NULL,
    secret_keys text[] NOT NULL,
    due_at timestamp with time zone NOT NULL
);


--
-- Name: spare_login; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.spare_login (
    id uuid NOT NULL,
    registry_id uuid NOT NULL,
    due_at timestamp with time zone NOT NULL
);


--
-- Name: stored_config; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.stored_config (
    sandbox_id uuid NOT NULL,
    document jsonb NOT NULL,
    bytes integer GENERATED ALWAYS AS (octet_length((document)::text)) STORED NOT NULL
);


--
-- Name: workspace; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.workspace (
    id uuid NOT NULL,
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);


--
-- Data for Name: api_key; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.api_key (id, workspace_id, sha256, name, scope, created_at) FROM stdin;
ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	6f4e7622-0140-497a-8b74-1341205602e2	692d520c1b389fd4e426fd6411f8da96d33cab1f9177c9b0f15822140972a0d8		ALL	2027-01-07 20:35:59.662769+00
\.


--
-- Data for Name: flyway_schema_history; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.flyway_schema_history (installed_rank, version, description, type, script, checksum, installed_by, installed_on, execution_time, success) FROM stdin;
1	1	schema	SQL	db/migration/V1__schema.sql	203915687	postern	2027-01-07 20:35:58.066577	36	t
2	2	snapshots	SQL	db/migration/V2__snapshots.sql	-244180773	postern	2027-01-07 20:35:58.141561	25	t
3	3	unfinished writes	SQL	db/migration/V3__unfinished_writes.sql	-844051185	postern	2027-01-07 20:35:58.191444	7	t
\.


--
-- Data for Name: node; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.node (id, address, max_sandboxes, shortage, draining, seen_at) FROM stdin;
091ede443f5e75e4fd2fc668e28cd723	127.0.0.1:7415	4096	\N	f	2027-01-07 20:36:08.914675+00
\.


--
-- Data for Name: registry; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.registry (id, workspace_id, name, url, created_by, updated_by, created_at, updated_at) FROM stdin;
33ebe73d-e3d7-46b6-af5b-e873bc1cb044	6f4e7622-0140-497a-8b74-1341205602e2	r-34022791-f8de-4af9-aae7-6d1d3f33cfdb	https://registry.test/	ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	2027-01-07 20:36:13.737987+00	2027-01-07 20:36:13.737987+00
\.


--
-- Data for Name: sandbox; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.sandbox (id, workspace_id, name, node_id, status, status_message, revision, settings, snapshot_id, snapshot_run_config, rule_env_vars, binding_id, secret_keys, created_by, updated_by, created_at, updated_at, stopped_at, due_at) FROM stdin;
cad12a7d-ae41-4e1b-857a-201c91f9f00e	6f4e7622-0140-497a-8b74-1341205602e2	running	091ede443f5e75e4fd2fc668e28cd723	READY	\N	1	{"labels": {"team": "a"}, "memBytes": 4294967296, "runConfig": {"envVars": {}}, "persistent": true, "cpuMillicores": 1000, "idleTtlSeconds": 0, "fsCapacityBytes": 17179869184, "deleteAfterStopSeconds": 1209600}	00000000-0000-4000-8000-000000000001	{"envVars": {}}	{}	cad12a7d-ae41-4e1b-857a-201c91f9f00e/aae1cb9f-7950-4c8d-9987-5921077a512b	{KEPT}	ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	2027-01-07 20:36:11.014757+00	2027-01-07 20:36:12.594842+00	\N	\N
52608e99-d569-4ef1-ae7f-dc6d8302aa21	6f4e7622-0140-497a-8b74-1341205602e2	stopped	091ede443f5e75e4fd2fc668e28cd723	STOPPED	\N	1799354176636094	{"labels": {}, "memBytes": 4294967296, "runConfig": {"envVars": {}}, "persistent": true, "cpuMillicores": 1000, "idleTtlSeconds": 0, "fsCapacityBytes": 67108864, "deleteAfterStopSeconds": 1209600}	e4c2c157-56fd-4462-9154-d896aa15e878	{"envVars": {}}	{}	\N	{}	ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	2027-01-07 20:36:15.387993+00	2027-01-07 20:36:16.636132+00	2027-01-07 20:36:16.636132+00	2027-01-21 20:36:16.636132+00
\.


--
-- Data for Name: secret_change; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.secret_change (id, workspace_id, secret_keys, due_at, writing_until) FROM stdin;
\.


--
-- Data for Name: snapshot; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.snapshot (id, workspace_id, name, tag, status, status_message, description, labels, run_config, fs_capacity_bytes, fs_used_bytes, docker_image, image_digest, registry_id, source_sandbox_id, node_id, created_by, created_at, updated_at, heard_at, due_at) FROM stdin;
00000000-0000-4000-8000-000000000001	\N	system/default	latest	READY	\N	\N	{}	{"envVars": {}}	17179869184	\N	\N	\N	\N	\N	\N	\N	2027-01-07 20:35:58.154799+00	2027-01-07 20:35:58.154799+00	\N	\N
e4c2c157-56fd-4462-9154-d896aa15e878	6f4e7622-0140-497a-8b74-1341205602e2	pulled	latest	READY	\N	\N	{}	{"envVars": {}}	67108864	12288	registry.test/app	sha256:f8eed8cfb765c8908aaa07bb94c997e0c986fb1ba472193982281e29410f1680	33ebe73d-e3d7-46b6-af5b-e873bc1cb044	\N	091ede443f5e75e4fd2fc668e28cd723	ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	2027-01-07 20:36:13.907462+00	2027-01-07 20:36:14.986231+00	2027-01-07 20:36:14.986231+00	\N
440ee606-0cdd-480e-99fd-15d9f5ef2246	6f4e7622-0140-497a-8b74-1341205602e2	captured	latest	READY	\N	\N	{}	{"envVars": {}}	67108864	65536	\N	\N	\N	52608e99-d569-4ef1-ae7f-dc6d8302aa21	091ede443f5e75e4fd2fc668e28cd723	ba2a36f1-7b08-4dc4-a2fc-ef3e5915b50c	2027-01-07 20:36:16.060186+00	2027-01-07 20:36:16.452615+00	2027-01-07 20:36:16.452615+00	\N
\.


--
-- Data for Name: spare_binding; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.spare_binding (id, sandbox_id, pending, secret_keys, due_at) FROM stdin;
\.


--
-- Data for Name: spare_login; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.spare_login (id, registry_id, due_at) FROM stdin;
\.


--
-- Data for Name: stored_config; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.stored_config (sandbox_id, document) FROM stdin;
cad12a7d-ae41-4e1b-857a-201c91f9f00e	{"rules": [{"name": "api", "enabled": true, "envVars": {}, "headers": [{"name": "X-Opaque", "type": "opaque", "is_set": true}, {"name": "X-Stored", "type": "workspace_secret", "value": "{KEPT}"}], "matchHosts": ["api.test"], "matchPaths": [], "matchHeaders": [], "matchMethods": [], "alsoSignHosts": [], "allowCleartext": false, "allowCredentialActions": []}], "noProxy": [], "callbacks": [], "accessControl": {"allowList": ["api.test"]}}
52608e99-d569-4ef1-ae7f-dc6d8302aa21	{"rules": [], "noProxy": [], "callbacks": [], "accessControl": {}}
\.


--
-- Data for Name: workspace; Type: TABLE DATA; Schema: public; Owner: -
--

COPY public.workspace (id, name, created_at) FROM stdin;
6f4e7622-0140-497a-8b74-1341205602e2	default	2027-01-07 20:35:59.662769+00
\.


--
-- Name: api_key api_key_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_pkey PRIMARY KEY (id);


--
-- Name: api_key api_key_sha256_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_sha256_key UNIQUE (sha256);


--
-- Name: flyway_schema_history flyway_schema_history_pk; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.flyway_schema_history
    ADD CONSTRAINT flyway_schema_history_pk PRIMARY KEY (installed_rank);


--
-- Name: node node_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.node
    ADD CONSTRAINT node_pkey PRIMARY KEY (id);


--
-- Name: registry registry_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.registry
    ADD CONSTRAINT registry_pkey PRIMARY KEY (id);


--
-- Name: registry registry_workspace_id_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.registry
    ADD CONSTRAINT registry_workspace_id_name_key UNIQUE (workspace_id, name);


--
-- Name: sandbox sandbox_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox
    ADD CONSTRAINT sandbox_pkey PRIMARY KEY (id);


--
-- Name: secret_change secret_change_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_change
    ADD CONSTRAINT secret_change_pkey PRIMARY KEY (id);


--
-- Name: snapshot snapshot_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.snapshot
    ADD CONSTRAINT snapshot_pkey PRIMARY KEY (id);


--
-- Name: spare_binding spare_binding_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.spare_binding
    ADD CONSTRAINT spare_binding_pkey PRIMARY KEY (id);


--
-- Name: spare_login spare_login_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.spare_login
    ADD CONSTRAINT spare_login_pkey PRIMARY KEY (id);


--
-- Name: stored_config stored_config_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stored_config
    ADD CONSTRAINT stored_config_pkey PRIMARY KEY (sandbox_id);


--
-- Name: workspace workspace_name_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.workspace
    ADD CONSTRAINT workspace_name_key UNIQUE (name);


--
-- Name: workspace workspace_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.workspace
    ADD CONSTRAINT workspace_pkey PRIMARY KEY (id);


--
-- Name: flyway_schema_history_s_idx; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX flyway_schema_history_s_idx ON public.flyway_schema_history USING btree (success);


--
-- Name: sandbox_by_age; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sandbox_by_age ON public.sandbox USING btree (workspace_id, created_at, id);


--
-- Name: sandbox_by_node; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sandbox_by_node ON public.sandbox USING btree (node_id);


--
-- Name: sandbox_by_snapshot; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sandbox_by_snapshot ON public.sandbox USING btree (snapshot_id);


--
-- Name: sandbox_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX sandbox_due ON public.sandbox USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: sandbox_name; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX sandbox_name ON public.sandbox USING btree (workspace_id, name) WHERE (status <> 'DISCARDED'::text);


--
-- Name: snapshot_by_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX snapshot_by_name ON public.snapshot USING btree (workspace_id, name) WHERE (status <> 'DELETED'::text);


--
-- Name: snapshot_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX snapshot_due ON public.snapshot USING btree (due_at) WHERE (due_at IS NOT NULL);


--
-- Name: api_key api_key_workspace_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspace(id);


--
-- Name: registry registry_workspace_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.registry
    ADD CONSTRAINT registry_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspace(id);


--
-- Name: sandbox sandbox_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox
    ADD CONSTRAINT sandbox_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.node(id);


--
-- Name: sandbox sandbox_workspace_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sandbox
    ADD CONSTRAINT sandbox_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspace(id);


--
-- Name: secret_change secret_change_workspace_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.secret_change
    ADD CONSTRAINT secret_change_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspace(id);


--
-- Name: snapshot snapshot_node_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.snapshot
    ADD CONSTRAINT snapshot_node_id_fkey FOREIGN KEY (node_id) REFERENCES public.node(id);


--
-- Name: snapshot snapshot_workspace_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.snapshot
    ADD CONSTRAINT snapshot_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES public.workspace(id);


--
-- Name: stored_config stored_config_sandbox_id_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.stored_config
    ADD CONSTRAINT stored_config_sandbox_id_fkey FOREIGN KEY (sandbox_id) REFERENCES public.sandbox(id) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--

\unrestrict ngnphnB9XhlGZ8A6E2KB3q7AXe0952BDlSkHhv4g2FzBiRYnvaE0xGv0gM48INX

update public.sandbox set due_at = now() + (due_at - stopped_at), stopped_at = now() where status = 'STOPPED';

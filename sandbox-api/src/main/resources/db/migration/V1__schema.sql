create table workspace (
  id         uuid primary key,
  name       text not null unique,
  created_at timestamptz not null default now()
);

create table api_key (
  id           uuid primary key,
  workspace_id uuid not null references workspace,
  sha256       text not null unique,
  name         text not null default '',
  scope        text not null default 'ALL',
  created_at   timestamptz not null default now()
);

-- Nodes are the operator's, and serve every workspace.
create table node (
  id            text primary key,
  address       text not null,
  max_sandboxes integer not null,
  shortage      text,
  draining      boolean not null default false,
  seen_at       timestamptz not null
);

create table sandbox (
  id                  uuid primary key,
  workspace_id        uuid not null references workspace,
  name                text not null,
  node_id             text not null references node,
  status              text not null,
  status_message      text,
  revision            bigint not null,
  settings            jsonb not null,
  snapshot_id         uuid not null,
  snapshot_run_config jsonb not null,
  rule_env_vars       jsonb not null,
  binding_id          text,
  secret_keys         text[] not null,
  -- Ids of API keys, which may have been revoked since.
  created_by          uuid not null,
  updated_by          uuid not null,
  created_at          timestamptz not null,
  updated_at          timestamptz not null,
  stopped_at          timestamptz,
  due_at              timestamptz
);

create unique index sandbox_name on sandbox (workspace_id, name) where status <> 'DISCARDED';
create index sandbox_by_age on sandbox (workspace_id, created_at, id);
create index sandbox_by_node on sandbox (node_id);
create index sandbox_due on sandbox (due_at) where due_at is not null;

create table stored_config (
  sandbox_id uuid primary key references sandbox on delete cascade,
  document   jsonb not null,
  bytes      integer not null generated always as (octet_length(document::text)) stored
);

-- A binding that its sandbox does not name yet, or any more. It may outlive the sandbox.
create table spare_binding (
  id          text primary key,
  sandbox_id  uuid not null,
  pending     boolean not null,
  secret_keys text[] not null,
  due_at      timestamptz not null
);

-- A write of secrets that has begun, and of which the sandboxes that use them do not know yet.
create table secret_change (
  id           uuid primary key,
  workspace_id uuid not null references workspace,
  secret_keys  text[] not null,
  due_at       timestamptz not null
);

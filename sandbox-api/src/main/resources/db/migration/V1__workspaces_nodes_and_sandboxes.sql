create table workspace (
  id   uuid primary key,
  name text not null unique
);

create table api_key (
  id           uuid primary key,
  workspace_id uuid not null references workspace,
  sha256       text not null unique
);

-- Nodes are the operator's, and serve every workspace.
create table node (
  id      text primary key,
  address text not null,
  seen_at timestamptz not null
);

create table sandbox (
  id             uuid primary key,
  workspace_id   uuid not null references workspace,
  name           text not null,
  node_id        text not null references node,
  status         text not null,
  status_message text,
  revision       bigint not null,
  settings       jsonb not null,
  proxy_config   jsonb not null,
  binding_id     text,
  secret_keys    text[] not null,
  created_at     timestamptz not null,
  updated_at     timestamptz not null,
  due_at         timestamptz
);

create unique index sandbox_name on sandbox (workspace_id, name) where status <> 'DISCARDED';
create index sandbox_by_age on sandbox (workspace_id, created_at);
create index sandbox_by_node on sandbox (node_id);
create index sandbox_due on sandbox (due_at) where due_at is not null;

-- A write of secrets that has begun, and of which the sandboxes that use them do not know yet.
create table secret_change (
  id           uuid primary key,
  workspace_id uuid not null references workspace,
  secret_keys  text[] not null,
  due_at       timestamptz not null
);

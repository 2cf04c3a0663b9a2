-- Its username and password are in Vault.
create table registry (
  id           uuid primary key,
  workspace_id uuid not null references workspace,
  name         text not null,
  url          text not null,
  created_by   uuid not null,
  updated_by   uuid not null,
  created_at   timestamptz not null,
  updated_at   timestamptz not null,
  unique (workspace_id, name)
);

create table snapshot (
  id                uuid primary key,
  -- Null for the system's.
  workspace_id      uuid references workspace,
  name              text not null,
  tag               text,
  status            text not null,
  status_message    text,
  description       text,
  labels            jsonb not null,
  run_config        jsonb not null,
  fs_capacity_bytes bigint not null,
  fs_used_bytes     bigint,
  docker_image      text,
  image_digest      text,
  -- Either may have been deleted since.
  registry_id       uuid,
  source_sandbox_id uuid,
  node_id           text references node,
  created_by        uuid,
  created_at        timestamptz not null,
  updated_at        timestamptz not null,
  heard_at          timestamptz,
  due_at            timestamptz
);

create index snapshot_by_name on snapshot (workspace_id, name) where status <> 'DELETED';
create index snapshot_due on snapshot (due_at) where due_at is not null;
create index sandbox_by_snapshot on sandbox (snapshot_id);

-- The one that every node carries.
insert into snapshot (id, name, tag, status, labels, run_config, fs_capacity_bytes, created_at, updated_at)
values ('00000000-0000-4000-8000-000000000001', 'system/default', 'latest', 'READY', '{}', '{"envVars": {}}',
        17179869184, now(), now());

-- While it is set, other writes of these secrets wait.
alter table secret_change add column writing_until timestamptz;

-- A login that may be in Vault with no registry to name it.
create table spare_login (
  id          uuid primary key,
  registry_id uuid not null,
  due_at      timestamptz not null
);

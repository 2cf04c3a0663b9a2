create table stored_config (
  sandbox_id uuid primary key references sandbox on delete cascade,
  document   jsonb not null,
  bytes      integer not null generated always as (octet_length(document::text)) stored
);

insert into stored_config
select id, '{"callbacks": [], "accessControl": {}}' || proxy_config from sandbox;

-- The variables of the enabled rules, of which the first to set one wins.
alter table sandbox add rule_env_vars jsonb;
update sandbox set rule_env_vars = (
  select coalesce(jsonb_object_agg(variable.key, variable.value order by place desc), '{}')
  from jsonb_array_elements(proxy_config -> 'rules') with ordinality as rules (rule, place),
       jsonb_each(rule -> 'envVars') as variable
  where (rule -> 'enabled')::boolean);
alter table sandbox alter rule_env_vars set not null, drop proxy_config;

-- A binding that its sandbox does not name yet, or any more. It may outlive the sandbox.
create table spare_binding (
  id          text primary key,
  sandbox_id  uuid not null,
  pending     boolean not null,
  secret_keys text[] not null,
  due_at      timestamptz not null
);

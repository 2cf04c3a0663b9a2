# shellcheck shell=bash
# PostgreSQL, with one database and one role, both "postern". No superuser can log in.

readonly NOBODY=65534
# PostgreSQL's user may be unable to enter the folders above POSTERN_HOME, so it is handed its own
# as descriptor 9.
readonly POSTGRES_DIR=/proc/self/fd/9

start_postgres() {
  local unprivileged=(env --chdir=/)
  mkdir -p postgres
  if ((EUID == 0)); then
    if chown "$NOBODY:$NOBODY" postgres 2>/dev/null; then
      unprivileged+=(setpriv --reuid="$NOBODY" --regid="$NOBODY" --clear-groups)
    else # Root of a user namespace that has no other user.
      unprivileged+=(unshare --map-user="$NOBODY" --map-group="$NOBODY")
    fi
  fi
  [[ -d postgres/data ]] ||
    database_password | create_database "$POSTGRES_DIR/data" "host postern postern 127.0.0.1/32" \
      "${unprivileged[@]}" 9<postgres/ >>logs/postgres.log 2>&1 ||
    fail postgres "could not create its database"
  running postgres ||
    launch postgres "${unprivileged[@]}" postgres -D "$POSTGRES_DIR/data" -p "$(port postgres)" \
      -c listen_addresses=127.0.0.1 -c unix_socket_directories= 9<postgres/
  await postgres pg_isready --host=127.0.0.1 --port="$(port postgres)" --username=postern
}

database_password() {
  ensure_random config/postgres-password
  cat config/postgres-password
}

# create_database DIR WHO WRAPPER... <PASSWORD: the folder appears only when it is complete.
# WHO is the start of its one line of pg_hba.conf.
create_database() {
  local new=${1%/*}/new password
  read -r password
  rm -rf "$new"
  "${@:3}" initdb --pgdata="$new" --username=postgres --auth=reject \
    --no-locale --encoding=UTF8 --no-instructions || return
  printf '%s\n' "CREATE ROLE postern LOGIN PASSWORD '$password'" "CREATE DATABASE postern OWNER postern" |
    "${@:3}" postgres --single -D "$new" -c exit_on_error=on -c log_min_error_statement=panic postgres ||
    return
  echo "$2 scram-sha-256" >"$new/pg_hba.conf" && mv "$new" "$1"
}

# shellcheck shell=bash
# A stack's backup: a folder with database.sql, vault.snapshot, node.tar and keys.tar.
# shellcheck disable=SC2154 # deploy and home are set by postern-stack

# The node's key is its name, by which the database knows whose the boxes are.
readonly KEY_FILES=(env operator-key vault/keys/init tls/proxy-node/tls.key)

# with_database COMMAND...
with_database() {
  PGHOST=127.0.0.1 PGPORT=$(port postgres) PGUSER=postern PGDATABASE=postern PGPASSWORD=$(database_password) "$@"
}

# with_vault KEYS_DIR COMMAND...
with_vault() {
  VAULT_ADDR=$(vault_url) VAULT_TOKEN=$(sed -n 's/^Initial Root Token: //p' "$1/init") "${@:2}"
}

# An overlay keeps what was deleted or renamed in attributes, and a box's ids in its files' owners.
node_tar() {
  local root=()
  ((EUID == 0)) || root=(unshare --map-root-user)
  "${root[@]}" tar --directory=node --xattrs --xattrs-include='*' --numeric-owner "$@"
}

back_up() {
  local dir
  dir=$(realpath --canonicalize-missing -- "$1")
  [[ ! -e $dir ]] || die "$dir exists; name a new folder"
  enter_home
  { running postgres && running vault; } || die "a backup needs PostgreSQL and Vault; run: up postgres vault"
  mkdir -p "$(dirname "$dir")"
  draft=$(mktemp --directory "$dir.XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  tar --create --file="$draft/keys.tar" "${KEY_FILES[@]}"
  with_database with_vault vault/keys "$deploy/bootstrap/back-up" "$draft"
  # Afterwards, so that it has all that the database names. Status 1 says that a box wrote meanwhile.
  node_tar --create --sparse --file="$draft/node.tar" --warning=no-file-{ignored,changed,removed} \
    --no-wildcards-match-slash --anchored --exclude={'sandboxes/*/work/*','snapshots/.*','snapshots/*/layers'} \
    sandboxes snapshots || (($? == 1))
  sync --file-system "$draft"
  mv "$draft" "$dir"
  say "The backup is in $dir. Its keys.tar opens every secret in it: keep that apart."
}

restore() {
  local dir file
  dir=$(realpath -- "$1")
  for file in database.sql vault.snapshot node.tar keys.tar; do
    [[ -r $dir/$file ]] || die "$dir has no $file"
  done
  [[ -z $(ls -A "$home" 2>/dev/null) ]] || die "$home is not empty; a restore needs a new POSTERN_HOME"
  enter_home
  trap 'stop vault; stop postgres INT' EXIT
  claim_ports
  start_vault
  start_postgres
  release_ports

  with_database psql --no-psqlrc --quiet --set=ON_ERROR_STOP=1 --single-transaction --file="$dir/database.sql" >/dev/null
  # Only a Vault that is unsealed takes a snapshot. It then seals itself, for the snapshot's own key.
  VAULT_ADDR=$(vault_url) "$deploy/bootstrap/vault" run/vault.keys 2>>logs/vault.log || fail vault "could not be prepared"
  with_vault run/vault.keys vault operator raft snapshot restore -force "$dir/vault.snapshot"
  await vault is_sealed
  mkdir node
  node_tar --extract --preserve-permissions --file="$dir/node.tar"
  tar --extract --no-same-owner --file="$dir/keys.tar" # Last, since up refuses a stack without them.
  say "The backup is restored to $home. Start it with: up"
}

is_sealed() { [[ $(VAULT_ADDR=$(vault_url) vault read -field=sealed sys/seal-status) == true ]]; }

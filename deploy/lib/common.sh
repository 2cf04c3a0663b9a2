# shellcheck shell=bash
# What every script needs: messages, and the cache of tools.

say() { printf '%s\n' "$*" >&2; }

die() {
  say "postern: $*"
  exit 1
}

require() {
  local program
  for program; do
    command -v "$program" >/dev/null || die "$program is not on PATH; ./dev build installs it"
  done
}

# curl, without the user's proxy and settings.
local_curl() { curl --disable --silent --noproxy '*' "$@"; }

# Replaces a file with standard input, whole or not at all.
save() { cat >"$1.new" && mv "$1.new" "$1"; }

# ensure_random FILE [PREFIX]: a key or a password, made once.
ensure_random() {
  local random
  [[ -s $1 ]] && return
  random=$(openssl rand -hex 32) && echo "${2-}$random" | save "$1"
}

# What the API is told of the key on standard input.
key_digest() { tr -d '[:space:]' | sha256sum | cut -c-64; }

# build_of SERVICE: where a checkout keeps it, built as POSTERN_BUILD says.
build_of() {
  case ${POSTERN_BUILD:-jvm} in
    jvm) echo "$1/target/quarkus-app" ;;
    native) echo "target/native/$1" ;;
    *) die "POSTERN_BUILD: write jvm or native" ;;
  esac
}

# exec_offline UNSHARE_OPTIONS COMMAND...: becomes the command, in a network namespace of its own
# that has loopback and no uplink.
exec_offline() {
  local options
  read -ra options <<<"--net $1"
  ((EUID == 0)) || options+=(--map-root-user)
  exec unshare "${options[@]}" sh -c 'ip link set lo up && exec "$@"' - "${@:2}"
}

[[ $OSTYPE == linux* ]] || die "sandboxes need Linux; on this system, run: docker compose -f deploy/compose.yaml up"

# Root's cache is outside /root, which PostgreSQL's user cannot read.
if ((EUID == 0)); then
  : "${POSTERN_CACHE:=/var/cache/postern}"
else
  : "${POSTERN_CACHE:=${XDG_CACHE_HOME:-$HOME/.cache}/postern}"
fi
POSTERN_CACHE=$(realpath --canonicalize-missing -- "$POSTERN_CACHE")
export POSTERN_CACHE PATH=$POSTERN_CACHE/tools/bin:$PATH:/usr/sbin:/sbin

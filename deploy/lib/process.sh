# shellcheck shell=bash
# Background processes. run/NAME.pid names one, and run/NAME.birth tells it from a later process
# shellcheck disable=SC2154 # home is set by home.sh
# with the same id.

readonly START_SECONDS=180 STOP_SECONDS=30

# Prints the boot and the clock tick at which a process began. Fails if it has ended.
birth() {
  local stat fields
  { stat=$(<"/proc/$1/stat"); } 2>/dev/null || return
  read -ra fields <<<"${stat##*) }"
  # A zombie still holds its ports while it has other threads.
  [[ ${fields[0]} != Z || ${fields[17]} != 1 ]] || return
  echo "$(</proc/sys/kernel/random/boot_id) ${fields[19]}"
}

running() {
  [[ -s run/$1.pid && -s run/$1.birth && $(birth "$(<"run/$1.pid")") == "$(<"run/$1.birth")" ]]
}

# launch NAME COMMAND...: the process outlives this script, and has none of its locks, its umask or
# the signals that a shell ignores for background jobs.
launch() {
  local name=$1
  say "Starting $name"
  echo "--- started $(date --utc --iso-8601=seconds)" >>"logs/$name.log"
  (
    umask 022
    exec setsid env --default-signal --unset=LANGSMITH_API_KEY "${@:2}"
  ) </dev/null >>"logs/$name.log" 2>&1 7>&- 8>&- &
  echo $! >"run/$name.pid"
  birth $! >"run/$name.birth" || fail "$name" "ended at once"
}

# await NAME PROBE...: returns once the probe succeeds.
await() {
  local deadline=$((SECONDS + START_SECONDS))
  until "${@:2}" >/dev/null 2>&1; do
    running "$1" || fail "$1" "ended before it was ready"
    ((SECONDS < deadline)) || fail "$1" "was not ready after $START_SECONDS s"
    sleep 0.1
  done
}

# fail NAME WHAT: shows the end of its log since it last started, without stack frames.
fail() {
  tac "logs/$1.log" | sed '/^--- started/Q' | tac |
    jq --raw-input --raw-output '(fromjson? | objects | "\(.level) \(.message)\(.stackTrace // "")") // .' |
    sed -E '/^\s+(at |\.\.\. )/d' | tail -n 15 >&2 || true
  die "$1 $2; its log is $home/logs/$1.log"
}

# stop NAME [SIGNAL]
stop() {
  local deadline=$((SECONDS + STOP_SECONDS))
  if running "$1"; then
    say "Stopping $1"
    kill -s "${2:-TERM}" "$(<"run/$1.pid")" || ! running "$1"
  fi
  while running "$1"; do
    ((SECONDS < deadline)) || kill -s KILL "$(<"run/$1.pid")" || ! running "$1"
    sleep 0.05
  done
  rm -rf "run/$1".*
}

http_ok() { local_curl --fail --max-time 5 "$1"; }

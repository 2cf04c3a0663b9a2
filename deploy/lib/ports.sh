# shellcheck shell=bash
# A stack listens on one block of loopback ports, which the file "ports" lists by name.

readonly FIRST_PORT=7400 LAST_PORT=9999
readonly PORT_NAMES=(rest {sandbox-api,secrets-service,proxy-node}{,-health} postgres vault vault-cluster)

port() { sed -n "s/^$1=//p" ports; }

all_ports() { cut -d= -f2 ports | paste -sd,; }

block_is_free() {
  [[ -z $(ss --no-header --listening --tcp "sport >= :$1 and sport < :$(($1 + ${#PORT_NAMES[@]}))") ]]
}

anything_running() {
  local name
  for name in "${SERVICES[@]}"; do
    if running "$name"; then return; fi
  done
  return 1
}

# Keeps the stack's block, unless it has none or lost it while it was down. Other stacks on this
# network wait until release_ports, by when a listener marks the block as taken.
claim_ports() {
  local first=$FIRST_PORT index
  exec 8</proc/self/ns/net
  flock 8
  if [[ -f ports ]]; then
    if anything_running || block_is_free "$(port rest)"; then return; fi
    say "The ports from $(port rest) are in use now, so the endpoint changes."
  fi
  until block_is_free "$first"; do
    (((first += ${#PORT_NAMES[@]}) < LAST_PORT)) || die "no free ports from $FIRST_PORT to $LAST_PORT"
  done
  for index in "${!PORT_NAMES[@]}"; do
    echo "${PORT_NAMES[index]}=$((first + index))"
  done | save ports
}

release_ports() { exec 8<&-; }

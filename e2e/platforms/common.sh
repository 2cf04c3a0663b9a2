# shellcheck shell=bash
# What the scripts that run a Docker engine and a cluster share. Call them in a mount namespace of
# their own: they cover the machine's folders, and leave its kernel's settings alone.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
source "$root/deploy/lib/common.sh"

readonly PLATFORMS=$POSTERN_CACHE/tools/envs/platforms ENGINE=$POSTERN_CACHE/docker CGROUP=/postern-test
readonly LOGS=$root/e2e/target/logs STARTED=/run/started
PATH=$PLATFORMS/bin:$PLATFORMS/debian/usr/bin:$PLATFORMS/debian/usr/sbin:$POSTERN_CACHE/tools/envs/deploy/bin:$PATH
export DOCKER_CONFIG=/run/docker-config DOCKER_HOST=unix:///run/docker.sock KUBECONFIG=/run/kubeconfig
export KUBECACHEDIR=/run/kube-cache
unset "${!COMPOSE_@}" DOCKER_CONTEXT

shield_machine() {
  local dir setting resolver servers
  resolver=$(realpath /etc/resolv.conf) servers=$(</etc/resolv.conf)
  for dir in /run /var/lib /var/log; do mount -n -t tmpfs none "$dir"; done
  [[ -e $resolver ]] || install -D /dev/stdin "$resolver" <<<"$servers" # It was under /run.
  for setting in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops,keys/root_max{keys,bytes}}; do
    cp "/proc/sys/$setting" "/run/${setting##*/}"
    mount -n --bind "/run/${setting##*/}" "/proc/sys/$setting"
  done
  mount --make-rshared /
}

# await WHAT PROBE...
await() {
  local deadline=$((SECONDS + 120))
  until "${@:2}" &>/dev/null; do
    ((SECONDS < deadline)) || die "waited in vain for $1; see $LOGS"
    sleep 0.5
  done
}

# start NAME COMMAND...: in the background, with a log in e2e/target/logs.
start() {
  mkdir -p "$LOGS"
  "${@:2}" </dev/null &>"$LOGS/$1.log" &
  echo $! >>"$STARTED"
}

# start_docker OPTIONS...: its images and its build cache last from run to run.
start_docker() {
  mkdir -p "$DOCKER_CONFIG/cli-plugins"
  ln -s "$(command -v docker-compose)" "$root/e2e/platforms/docker-buildx" "$DOCKER_CONFIG/cli-plugins"
  rm -rf "$ENGINE"/data/{containers,network,volumes} # What a run that was cut short left would restart.
  echo '{}' >/run/daemon.json
  start dockerd dockerd --config-file=/run/daemon.json --data-root="$ENGINE/data" --oom-score-adjust=0 \
    --cgroup-parent="$CGROUP" --exec-opt=native.cgroupdriver=cgroupfs --bridge=none \
    --init-path="$(command -v tini-static)" "$@"
  await "the Docker engine" docker version
}

stop_docker() {
  local engine
  engine=$(</run/docker.pid)
  kill "$engine"
  await "the engine's end" test ! -e /run/docker.pid
}

# The Compose file, on base images that were made here.
compose() {
  POSTERN_BASE_IMAGE=localhost/postern-test/debian POSTERN_CONDA_IMAGE=localhost/postern-test/debian \
    docker compose --file "$root/deploy/compose.yaml" --file "$root/e2e/platforms/compose.yaml" "$@"
}

remove_cgroups() {
  find /sys/fs/cgroup{,/*}"$CGROUP" -depth -type d -delete 2>/dev/null || true
}

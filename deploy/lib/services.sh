# shellcheck shell=bash
# Postern's three services: their certificates, their settings and their processes.
# shellcheck disable=SC2154 # deploy and home are set by postern-stack

certify_services() {
  "$deploy/bootstrap/certify" tls/ca tls/secrets-service secrets-service.postern.internal
  "$deploy/bootstrap/certify" tls/ca tls/sandbox-api sandbox-api.postern.internal
  "$deploy/bootstrap/certify" tls/ca tls/proxy-node --node
}

start_renewal() {
  running renewal ||
    launch renewal "POSTERN_HOME=$home" "$deploy/bootstrap/daily" "$deploy/bin/postern-stack" renew
}

# configure NAME: standard input holds the settings that only this service has.
configure() {
  save "config/$1.properties" <<PROPERTIES
# Written by each "postern-stack up".
postern.tls.dir=$home/tls/$1
quarkus.http.ssl-port=$(port "$1")
quarkus.management.port=$(port "$1-health")
$(cat)
PROPERTIES
}

configure_services() {
  certify_services
  configure secrets-service <<PROPERTIES
quarkus.vault.url=$(vault_url)
quarkus.vault.authentication.client-token=$(vault_token)
PROPERTIES

  configure sandbox-api <<PROPERTIES
quarkus.http.port=$(port rest)
quarkus.datasource.jdbc.url=jdbc:postgresql://127.0.0.1:$(port postgres)/postern
quarkus.datasource.username=postern
quarkus.datasource.password=$(database_password)
postern.secrets.address=127.0.0.1:$(port secrets-service)
postern.public-url=${POSTERN_PUBLIC_URL:-$(endpoint)}
postern.bootstrap.api-key-sha256=$(api_key | key_digest)
postern.operator-key-sha256=$(key_digest <operator-key)
PROPERTIES

  configure proxy-node <<PROPERTIES
postern.api.address=127.0.0.1:$(port sandbox-api)
postern.secrets.address=127.0.0.1:$(port secrets-service)
postern.node.address=127.0.0.1:$(port proxy-node)
postern.node.state-dir=$home/node
postern.node.default-snapshot=$POSTERN_CACHE/snapshot
postern.own-ports=$(all_ports)
# Egress events go to a log that is rotated, since sandboxes decide how many there are.
quarkus.log.category."postern.egress".handlers=egress
quarkus.log.category."postern.egress".use-parent-handlers=false
quarkus.log.handler.file.egress.enabled=true
quarkus.log.handler.file.egress.path=$home/logs/egress.log
PROPERTIES
}

# Makes the operator's paths absolute, since the node runs in another folder.
check_node_settings() {
  local setting path paths
  for setting in POSTERN_HOSTS_FILE POSTERN_UPSTREAM_CA_FILE; do
    path=${!setting-}
    [[ -n $path ]] || continue
    [[ -f $path && -r $path ]] || die "$setting names $path, which is not a readable file"
    export "$setting=$(realpath --no-symlinks -- "$path")"
  done
  IFS=,: read -ra paths <<<"${POSTERN_SHARED_DIRS-}"
  unset POSTERN_SHARED_DIRS
  for path in "${paths[@]}"; do
    read -r path <<<"$path" # Drops the spaces around it.
    [[ -n $path ]] || continue
    [[ -d $path ]] || die "POSTERN_SHARED_DIRS names '$path', which is not a folder"
    POSTERN_SHARED_DIRS+=${POSTERN_SHARED_DIRS:+,}$(realpath --no-symlinks -- "$path")
    export POSTERN_SHARED_DIRS
  done
  [[ -d $POSTERN_CACHE/snapshot/rootfs ]] ||
    die "there is no default snapshot; make it with: $deploy/bin/build-snapshot $POSTERN_CACHE/snapshot"
}

# start_service NAME [WRAPPER...]
start_service() {
  local build=$deploy/services/$1
  if running "$1"; then return; fi
  if [[ ! -d $deploy/services ]]; then build=${deploy%/*}/$(build_of "$1"); fi
  [[ -f $build || -f $build/quarkus-run.jar ]] || die "$1 is not built; run ./dev build"
  # A copy, since a JVM loads classes for as long as it runs, and the next build replaces them.
  rm -rf "run/$1.app"
  cp -r "$build" "run/$1.app"
  launch "$1" "${@:2}" "$deploy/bin/postern-service" "$1" "run/$1.app" \
    "-Dquarkus.config.locations=config/$1.properties"
}

start_node() {
  mkdir -p node
  start_service proxy-node "$deploy/bin/postern-node" "$home/node"
}

await_service() { await "$1" http_ok "http://127.0.0.1:$(port "$1-health")/q/health/ready"; }

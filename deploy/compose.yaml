# All of Postern on one Docker engine: docker compose -f deploy/compose.yaml up. See docs/deploy.md.
name: postern

x-build: &build
  context: ..
  dockerfile: deploy/Dockerfile
  args:
    BASE_IMAGE: ${POSTERN_BASE_IMAGE:-debian:trixie-slim}
    CONDA_IMAGE: ${POSTERN_CONDA_IMAGE:-mambaorg/micromamba:2}
    BUILD: ${POSTERN_BUILD:-jvm}

x-confined: &confined
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: ["/tmp:exec"] # The services unpack their C libraries there.
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  stop_grace_period: 30s
  logging:
    driver: local # It rotates.

x-support: &support
  <<: *confined
  image: ${POSTERN_IMAGES:-localhost/postern}/support:${POSTERN_TAG:-0.1.0}

x-after-setup: &after-setup
  setup: {condition: service_completed_successfully}

services:
  setup:
    <<: *support
    build: {<<: *build, target: support}
    restart: "no"
    command: &make-credentials [/opt/postern/bootstrap/credentials, /credentials, postgres, vault]
    network_mode: none
    volumes: &credentials
      - ca:/credentials/ca
      - keys:/credentials/keys
      - postgres-credentials:/credentials/postgres
      - vault-credentials:/credentials/vault
      - sandbox-api-credentials:/credentials/sandbox-api
      - secrets-service-credentials:/credentials/secrets-service
      - proxy-node-credentials:/credentials/proxy-node

  renewal:
    <<: *support
    # At its start too, since the machine may never be up for a day.
    entrypoint: [sh, -c, '"$$@"; exec /opt/postern/bootstrap/daily "$$@"', "-"]
    command: *make-credentials
    depends_on: *after-setup
    network_mode: none
    volumes: *credentials

  postgres:
    <<: *support
    command: [/opt/postern/container/postgres]
    stop_signal: SIGINT # On TERM it would wait for its clients to leave.
    depends_on: *after-setup
    networks: [postgres]
    volumes:
      - postgres-credentials:/run/postern:ro
      - postgres:/var/lib/postern

  vault:
    <<: *support
    command: [/opt/postern/container/vault]
    depends_on: *after-setup
    healthcheck:
      test: test -f /tmp/prepared && /opt/postern/container/ready 8100 /v1/sys/health
      interval: 3s
      start_period: 5m
    networks: [vault]
    volumes:
      - vault-credentials:/run/postern:ro
      - vault:/var/lib/postern
      - vault-keys:/var/lib/postern-keys
      - vault-token:/run/postern-token

  secrets-service:
    <<: *confined
    image: ${POSTERN_IMAGES:-localhost/postern}/secrets-service:${POSTERN_TAG:-0.1.0}
    build: {<<: *build, target: secrets-service}
    depends_on:
      vault: {condition: service_healthy}
    environment:
      POSTERN_JAVA_OPTS:
      QUARKUS_CONFIG_LOCATIONS: /run/postern-token/settings.properties
      QUARKUS_VAULT_URL: https://vault:8200
      QUARKUS_VAULT_TLS_CA_CERT: /run/postern/ca.crt
    networks: [peers, vault]
    volumes:
      - secrets-service-credentials:/run/postern:ro
      - vault-token:/run/postern-token:ro

  sandbox-api:
    <<: *confined
    image: ${POSTERN_IMAGES:-localhost/postern}/sandbox-api:${POSTERN_TAG:-0.1.0}
    build: {<<: *build, target: sandbox-api}
    depends_on:
      <<: *after-setup
      postgres: {condition: service_started}
    environment:
      POSTERN_DEFAULT_IMAGE:
      POSTERN_JAVA_OPTS:
      POSTERN_PUBLIC_URL: &endpoint ${POSTERN_PUBLIC_URL:-http://127.0.0.1:${POSTERN_PORT:-7400}}
      POSTERN_SECRETS_ADDRESS: secrets-service:7443
      QUARKUS_CONFIG_LOCATIONS: /run/postern/settings.properties
      QUARKUS_DATASOURCE_JDBC_URL: jdbc:postgresql://postgres/postern?sslmode=verify-full&sslrootcert=/run/postern/ca.crt
      QUARKUS_DATASOURCE_USERNAME: postern
    ports: ["127.0.0.1:${POSTERN_PORT:-7400}:7400"]
    networks: [clients, peers, postgres]
    volumes:
      - sandbox-api-credentials:/run/postern:ro

  proxy-node:
    <<: *confined
    image: ${POSTERN_IMAGES:-localhost/postern}/proxy-node:${POSTERN_TAG:-0.1.0}
    build: {<<: *build, target: proxy-node}
    depends_on:
      sandbox-api: {condition: service_healthy}
      secrets-service: {condition: service_healthy}
    environment:
      POSTERN_API_ADDRESS: sandbox-api:7443
      POSTERN_INTERNAL_CIDRS:
      POSTERN_JAVA_OPTS:
      POSTERN_MAX_SANDBOXES:
      POSTERN_NODE_ADDRESS: proxy-node:7443
      POSTERN_PRIVATE_CIDRS:
      POSTERN_PROXY_JAVA_OPTS:
      POSTERN_SECRETS_ADDRESS: secrets-service:7443
      POSTERN_UPSTREAM_NO_PROXY:
      POSTERN_UPSTREAM_PROXY:
      POSTERN_UPSTREAM_PROXY_RESOLVES:
    cap_add: [SYS_ADMIN, NET_ADMIN, NET_BIND_SERVICE, SYS_PTRACE, SYS_CHROOT, SYS_NICE, SETUID, SETGID, SETPCAP, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL]
    security_opt: [no-new-privileges, seccomp=unconfined, apparmor=unconfined, label=disable]
    networks: [internet, peers]
    volumes:
      - proxy-node-credentials:/run/postern:ro
      - proxy-node:/var/lib/postern

  welcome:
    <<: *support
    init: true
    depends_on:
      proxy-node: {condition: service_healthy}
    environment:
      ENDPOINT: *endpoint
    command:
      - sh
      - -c
      - |
        echo "Postern is up. To use it:"
        echo "  export LANGSMITH_ENDPOINT=$$ENDPOINT"
        echo '  export LANGSMITH_API_KEY=$$(docker compose -f deploy/compose.yaml exec welcome cat /keys/api-key)'
        exec sleep infinity
    network_mode: none
    volumes:
      - keys:/keys:ro

networks:
  clients:
  internet:
  peers: {internal: true}
  postgres: {internal: true}
  vault: {internal: true}

volumes:
  ca:
  keys:
  postgres:
  postgres-credentials:
  proxy-node:
  proxy-node-credentials:
  sandbox-api-credentials:
  secrets-service-credentials:
  vault:
  vault-credentials:
  vault-keys:
  vault-token:

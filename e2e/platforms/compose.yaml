# What the tests add to the Compose file: the machine's network for builds, and their own internet.
x-build: &build
  build: {network: host}

services:
  setup: *build
  secrets-service: *build
  sandbox-api: *build
  proxy-node:
    <<: *build
    environment:
      POSTERN_HOSTS_FILE: /internet/hosts
      POSTERN_UPSTREAM_CA_FILE: /internet/internet-ca.pem
    volumes: ["${INTERNET:-/nowhere}:/internet:ro"]

# Postern's images, each a target: sandbox-api, secrets-service, proxy-node, and support, which has
# PostgreSQL, Vault and the bootstrap. The context is the checkout. See docs/deploy.md.

# Any Debian 13.
ARG BASE_IMAGE=debian:trixie-slim
# Any image with /bin/micromamba.
ARG CONDA_IMAGE=mambaorg/micromamba:2
# "jvm" builds from source. "native" takes the executables of ./dev build --native.
ARG BUILD=jvm

FROM ${CONDA_IMAGE} AS conda

FROM ${BASE_IMAGE} AS base
COPY --chmod=755 deploy/container/install-debian /usr/local/sbin/

# What Debian lacks, at the versions that ./dev pins.
FROM base AS tools
RUN install-debian ca-certificates
COPY --from=conda /bin/micromamba /usr/local/bin/
COPY deploy/lib/pins.sh /
SHELL ["bash", "-ec"]
RUN source /pins.sh; \
  create() { micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"; }; \
  create /opt/runc "$RUNC"; \
  create /opt/servers "$POSTGRESQL" "$VAULT"; \
  micromamba clean --quiet --yes --force-pkgs-dirs

# Named by its content, so that a node can tell it from an earlier image's.
FROM base AS snapshot
RUN install-debian mmdebstrap
COPY deploy/bin/build-snapshot /
RUN apt-get update -qq && /build-snapshot /built && mkdir /snapshot \
  && tar --create --numeric-owner --file=/all.tar --directory=/built/rootfs/ . \
  && mv /all.tar "/snapshot/$(sha256sum </all.tar | cut -c-16).tar" && rm -r /built

FROM base AS runtime-native

FROM base AS runtime-jvm
RUN install-debian openjdk-25-jre-headless

FROM scratch AS services-native
COPY target/native /services

FROM runtime-jvm AS services-jvm
RUN install-debian openjdk-25-jdk-headless maven
WORKDIR /source
COPY .mvn .mvn
COPY pom.xml .
COPY e2e/pom.xml e2e/
COPY bench/pom.xml bench/
COPY proto proto
COPY policy policy
COPY peer peer
COPY secrets-service secrets-service
COPY proxy-node proxy-node
COPY sandbox-api sandbox-api
RUN --mount=type=cache,target=/root/.m2/repository \
  mvn --batch-mode --quiet package -Dmaven.test.skip --also-make --projects=secrets-service,proxy-node,sandbox-api \
  && mkdir /services \
  && for app in */target/quarkus-app; do mv "$app" "/services/${app%%/*}"; done \
  && chmod -R a+rX /services

FROM services-${BUILD} AS services

FROM scratch AS scripts
COPY --chmod=755 deploy/bin /bin
COPY --chmod=755 deploy/bootstrap /bootstrap
COPY --chmod=755 deploy/container /container
COPY --chmod=755 deploy/lib /lib

FROM runtime-${BUILD} AS service
ENV POSTERN_TLS_DIR=/run/postern QUARKUS_HTTP_HOST=0.0.0.0 QUARKUS_HTTP_SSL_PORT=7443 QUARKUS_MANAGEMENT_PORT=7409
HEALTHCHECK --interval=3s --start-period=10m CMD ["/opt/postern/container/ready", "7409", "/q/health/ready"]

FROM service AS sandbox-api
COPY --from=scripts / /opt/postern/
COPY --from=services /services/sandbox-api /opt/postern/services/sandbox-api
ENV QUARKUS_HTTP_PORT=7400
USER 65534:65534
ENTRYPOINT ["/opt/postern/bin/postern-service", "sandbox-api", "/opt/postern/services/sandbox-api"]

FROM service AS secrets-service
COPY --from=scripts / /opt/postern/
COPY --from=services /services/secrets-service /opt/postern/services/secrets-service
USER 65534:65534
ENTRYPOINT ["/opt/postern/bin/postern-service", "secrets-service", "/opt/postern/services/secrets-service"]

FROM service AS proxy-node
RUN install-debian catatonit iproute2 libseccomp2 mount nftables openssl
COPY --from=tools /opt/runc/bin/runc /usr/local/bin/
COPY --from=snapshot /snapshot /opt/postern/snapshot
COPY --from=scripts / /opt/postern/
COPY --from=services /services/proxy-node /opt/postern/services/proxy-node
ENTRYPOINT ["catatonit", "--", "/opt/postern/container/node"]

FROM base AS support
RUN install-debian ca-certificates curl jq openssl
COPY --from=tools /opt/servers /opt/servers
COPY --from=scripts / /opt/postern/
# A new Docker volume takes its owner from the folder that it covers.
RUN install --directory --owner=65534 --group=65534 --mode=700 /var/lib/postern /var/lib/postern-keys /run/postern-token \
  $(printf '/credentials/%s ' ca keys postgres vault sandbox-api secrets-service proxy-node)
ENV PATH=$PATH:/opt/servers/bin HOME=/tmp
USER 65534:65534

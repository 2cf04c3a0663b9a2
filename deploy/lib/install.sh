# shellcheck shell=bash
# Fills POSTERN_CACHE with the tools and the default snapshot. With nothing missing, it needs no network.
# shellcheck disable=SC2154 # deploy and root are set by the caller

source "$deploy/lib/pins.sh"

readonly CONDA_PACKAGES=(openjdk=25.0.2 "$POSTGRESQL" "$VAULT" "$RUNC" openssl=3.6.5 nginx=1.31.1)
readonly BUILD_CONDA_PACKAGES=(maven=3.9.16 shellcheck=0.11.0)
readonly DEBIAN_PROGRAMS=(
  nft=nftables ip=iproute2 catatonit=catatonit mmdebstrap=mmdebstrap curl=curl jq=jq
  ps=procps setpriv=util-linux newuidmap=uidmap
)

# Clients and servers that only the end-to-end tests run. They lie inside the tools' prefix, which
# the tests share with sandboxes.
readonly TEST_PREFIX=$POSTERN_CACHE/tools/envs/test
readonly TEST_CONDA_PACKAGES=(
  gh=2.102.0 go-nocgo=1.26.3 grpcurl=1.9.3 httpx=0.28.1 nodejs=24.16.0 openssh=10.5p1
  python=3.13.16 redis-server=8.8.0 requests=2.34.2 rust=1.96.0 uv=0.12.21
  langsmith=0.7.22 websockets=16.0
)
readonly TEST_DEBIAN_PROGRAMS=(git=git h2load=nghttp2-client)
readonly TEST_DEBIAN_UNPACKED=(busybox-static docker-registry)

# The clouds' own clients, and the servers that stand in for AWS. The second list is for "full".
readonly CLOUD_CONDA_PACKAGES=(
  python=3.13.16 boto3=1.43.107 google-cloud-storage=3.13.0 minio-server=2025.01.20.14.49.07
)
readonly FULL_CLOUD_CONDA_PACKAGES=(
  python=3.13.16 awscli=2.34.24 google-cloud-sdk=562.0.0 google-api-core=2.32.0 grpcio=1.80.0
  grpcio-status=1.78.1 seaweedfs=4.18 moto=5.1.22 flask=3.1.3 flask-cors=6.0.2
)
readonly FULL_CLOUD_DEBIAN_UNPACKED=(
  golang-golang-x-oauth2-dev golang-golang-x-oauth2-google-dev golang-golang-x-net-dev
  golang-google-cloud-compute-metadata-dev
)

# What checks the Compose file, the chart and the workflow, and then what runs the first two.
readonly DEPLOY_CONDA_PACKAGES=(docker-compose=5.5.1 kubernetes-helm=4.2.0 actionlint=1.7.12)
readonly PLATFORM_CONDA_PACKAGES=(
  docker-cli=29.5.2 docker-buildx=0.34.1 etcd=3.4.16 coredns=1.8.4 cni-plugins=1.3.0
  kubernetes-server=1.34.3 kubernetes-node=1.34.3 kubernetes-client=1.34.3
)
readonly PLATFORM_DEBIAN_UNPACKED=(docker.io containerd tini)

# install_debian PROGRAM=PACKAGE...
install_debian() {
  local pair missing=()
  for pair; do
    command -v "${pair%=*}" >/dev/null || missing+=("${pair#*=}")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || die "some programs are missing; install them with: sudo apt-get install ${missing[*]}"
  require apt-get
  say "Installing ${missing[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" \
    </dev/null >/dev/null
}

# unpack_debian DIR PACKAGE...: for those that would start a service, or replace a program, if installed.
unpack_debian() (
  dir=$1
  shift
  [[ -f $dir/pinned && $(<"$dir/pinned") == "$*" ]] && return
  say "Unpacking $* in $dir"
  mkdir -p "$dir"
  cd "$dir" || return
  ((EUID != 0)) || apt-get update -qq
  apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$@"
  for package in *.deb; do
    dpkg-deb --extract "$package" .
    rm "$package"
  done
  echo "$*" >pinned
)

# install_conda PREFIX PACKAGE...
install_conda() {
  local prefix=$1 conda verb=create
  shift
  [[ -f $prefix/pinned && "$(<"$prefix/pinned") " == "$* "* ]] && return
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "the tools come from conda-forge: put micromamba, mamba or conda on PATH"
  if [[ -d $prefix/conda-meta ]]; then verb=install; fi
  say "Installing $* in $prefix"
  "$conda" "$verb" --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "$@" </dev/null >/dev/null || die "$conda could not install $*"
  echo "$*" >"$prefix/pinned"
}

# install_npm DIR PROJECT: what the project's lock file names, with the tests' own npm.
install_npm() {
  local dir=$1
  cmp --silent "$2/package-lock.json" "$dir/pinned" && return
  say "Installing the packages of $2 in $dir"
  mkdir -p "$dir"
  cp "$2"/package{,-lock}.json "$dir"
  PATH=$TEST_PREFIX/bin:$PATH npm ci --prefix "$dir" --ignore-scripts --no-audit --no-fund \
    --no-update-notifier </dev/null >/dev/null
  cp "$2/package-lock.json" "$dir/pinned"
}

# install_jars DIR PROJECT: what the project's pom depends on.
install_jars() {
  cmp --silent "$2/pom.xml" "$1/pinned" && return
  say "Installing the libraries of $2 in $1"
  rm -rf "$1"
  project=$2 maven --quiet "-DoutputDirectory=$1" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
  cp "$2/pom.xml" "$1/pinned"
}

# Call it in a subshell, which then has the cache to itself.
lock_cache() {
  umask 022 # PostgreSQL's user and sandboxes read the cache.
  mkdir -p "$POSTERN_CACHE"
  exec 7>"$POSTERN_CACHE/lock"
  flock 7
}

# install_runtime [CONDA_PACKAGE...]: what a stack needs, and those too.
install_runtime() (
  lock_cache
  install_debian "${DEBIAN_PROGRAMS[@]}"
  install_conda "$POSTERN_CACHE/tools" "${CONDA_PACKAGES[@]}" "$@"
  "$deploy/bin/build-snapshot" "$POSTERN_CACHE/snapshot"
)

install_tools() { install_runtime "${BUILD_CONDA_PACKAGES[@]}"; }

# After install_tools.
install_test_tools() (
  lock_cache
  install_debian "${TEST_DEBIAN_PROGRAMS[@]}"
  install_conda "$TEST_PREFIX" "${TEST_CONDA_PACKAGES[@]}"
  unpack_debian "$TEST_PREFIX/debian" "${TEST_DEBIAN_UNPACKED[@]}"
  install_npm "$TEST_PREFIX/npm" "$root/e2e/src/test/servers"
  install_conda "$POSTERN_CACHE/tools/envs/clouds" "${CLOUD_CONDA_PACKAGES[@]}"
  install_conda "$POSTERN_CACHE/tools/envs/deploy" "${DEPLOY_CONDA_PACKAGES[@]}"
)

# After install_test_tools: the large installs, which only tests tagged "full" use.
install_full_test_tools() (
  lock_cache
  install_npm "$TEST_PREFIX/agents" "$root/e2e/src/test/agents"
  local clouds=$POSTERN_CACHE/tools/envs/clouds-full
  install_conda "$clouds" "${FULL_CLOUD_CONDA_PACKAGES[@]}"
  unpack_debian "$clouds/debian" "${FULL_CLOUD_DEBIAN_UNPACKED[@]}"
  install_npm "$clouds/npm" "$root/e2e/src/test/clouds"
  install_jars "$clouds/jars" "$root/e2e/src/test/clouds"
)

# After install_test_tools: a Docker engine and Kubernetes. Nothing of them is started here.
install_platforms() (
  lock_cache
  local platforms=$POSTERN_CACHE/tools/envs/platforms
  install_debian iptables=iptables conntrack=conntrack dmsetup=dmsetup
  install_conda "$platforms" "${PLATFORM_CONDA_PACKAGES[@]}"
  unpack_debian "$platforms/debian" "${PLATFORM_DEBIAN_UNPACKED[@]}"
)

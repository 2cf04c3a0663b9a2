# shellcheck shell=bash
# Fills POSTERN_CACHE with the tools and the default snapshot. With nothing missing, it needs no network.
# shellcheck disable=SC2154 # root is set by dev

readonly CONDA_PACKAGES=(
  openjdk=25.0.2 maven=3.9.16 postgresql=18.6 vault=2.0.1 runc=1.4.1 openssl=3.6.5
  shellcheck=0.11.0 nginx=1.31.1
)
readonly DEBIAN_PROGRAMS=(
  nft=nftables ip=iproute2 catatonit=catatonit mmdebstrap=mmdebstrap curl=curl jq=jq
  ps=procps setpriv=util-linux newuidmap=uidmap
)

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

install_conda() {
  local tools=$POSTERN_CACHE/tools conda verb=create
  [[ -f $tools/pinned && $(<"$tools/pinned") == "${CONDA_PACKAGES[*]}" ]] && return
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "the tools come from conda-forge: put micromamba, mamba or conda on PATH"
  if [[ -d $tools/conda-meta ]]; then verb=install; fi
  say "Installing ${CONDA_PACKAGES[*]} in $tools"
  "$conda" "$verb" --quiet --yes --prefix "$tools" --override-channels --channel conda-forge \
    "${CONDA_PACKAGES[@]}" </dev/null >/dev/null
  echo "${CONDA_PACKAGES[*]}" >"$tools/pinned"
}

install_tools() (
  umask 022 # PostgreSQL's user and sandboxes read the cache.
  mkdir -p "$POSTERN_CACHE"
  exec 7>"$POSTERN_CACHE/lock"
  flock 7
  install_debian "${DEBIAN_PROGRAMS[@]}"
  install_conda
  "$root/deploy/bin/build-snapshot" "$POSTERN_CACHE/snapshot"
)

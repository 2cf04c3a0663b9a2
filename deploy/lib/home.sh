# shellcheck shell=bash
# POSTERN_HOME. After enter_home it is the working folder, so other paths are relative to it.

home=$(realpath --canonicalize-missing -- "${POSTERN_HOME:-${XDG_STATE_HOME:-$HOME/.local/state}/postern}")

# Holds a lock on descriptor 7 until the script ends, so that one command runs at a time.
enter_home() {
  [[ $home != *[\\\$[:cntrl:]]* ]] ||
    die "POSTERN_HOME cannot hold a backslash, a dollar sign or a control character: $home"
  umask 077
  mkdir -p "$home"/{config,logs,run,tls} || die "cannot write to POSTERN_HOME, $home"
  cd "$home" || exit
  exec 7>run/lock
  flock 7
}

endpoint() { echo "http://127.0.0.1:$(port rest)"; }

# People edit this file: an "export", quotes or CR LF change nothing.
api_key() { sed -En "s/^\s*(export\s+)?LANGSMITH_API_KEY\s*=\s*[\"']?([^\"'[:space:]]*).*/\2/p" env; }

write_env() {
  local key
  if [[ -f env ]]; then
    key=$(api_key)
    [[ $key =~ ^[[:graph:]]+$ ]] || die "$home/env needs exactly one LANGSMITH_API_KEY; restore that line"
  elif [[ -d postgres/data ]]; then
    die "$home/env is missing, and the database holds only a hash of its API key; restore that file"
  else
    key=pst_$(openssl rand -hex 32)
  fi
  printf 'LANGSMITH_ENDPOINT=%s\nLANGSMITH_API_KEY=%s\n' "$(endpoint)" "$key" | save env
  ensure_random operator-key pso_
}

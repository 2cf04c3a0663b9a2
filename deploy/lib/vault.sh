# shellcheck shell=bash
# Vault, on raft storage in vault/data. Its keys are in vault/keys.
# shellcheck disable=SC2154 # deploy is set by postern-stack

# The user's settings for some other Vault must not reach ours.
unset "${!VAULT_@}"

vault_url() { echo "http://127.0.0.1:$(port vault)"; }

vault_token() { [[ ! -f vault/keys/secrets-service-token ]] || cat vault/keys/secrets-service-token; }

# forget_unfinished_vault KEYS_DIR DATA_DIR
# A Vault whose initialisation was cut short holds nothing, and nobody has its key.
forget_unfinished_vault() {
  if [[ -f $1/init.new ]]; then rm -rf "$2" "$1/init.new"; fi
  mkdir -p "$2"
}

start_vault() {
  if [[ -f vault/keys/init.new ]]; then stop vault; fi
  forget_unfinished_vault vault/keys vault/data
  save config/vault.hcl <<HCL
api_addr      = "$(vault_url)"
cluster_addr  = "https://127.0.0.1:$(port vault-cluster)"
disable_mlock = true

listener "tcp" {
  address     = "127.0.0.1:$(port vault)"
  tls_disable = true
}

storage "raft" {
  path                   = "vault/data"
  node_id                = "postern"
  performance_multiplier = 1
}
HCL
  running vault || launch vault vault server -config=config/vault.hcl
  await vault http_ok "$(vault_url)/v1/sys/seal-status"
}

bootstrap_vault() {
  local before
  before=$(vault_token)
  VAULT_ADDR=$(vault_url) "$deploy/bootstrap/vault" vault/keys 2>>logs/vault.log ||
    fail vault "could not be prepared"
  # The service reads its token once, at its start.
  [[ $(vault_token) == "$before" ]] || stop secrets-service
}

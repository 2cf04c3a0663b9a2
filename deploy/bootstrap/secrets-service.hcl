# All that the secrets service may do in Vault.

path "postern/data/*" {
  capabilities = ["create", "read", "update"]
}

# Deleting through the metadata leaves no old version behind.
path "postern/metadata/*" {
  capabilities = ["read", "list", "delete"]
}

path "postern-proxy-ca/root/sign-intermediate" {
  capabilities = ["update"]
}

path "auth/token/lookup-self" {
  capabilities = ["read"]
}

path "auth/token/renew-self" {
  capabilities = ["update"]
}

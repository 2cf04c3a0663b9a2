api_addr      = "http://127.0.0.1:8100"
cluster_addr  = "https://127.0.0.1:8101"
disable_mlock = true

# For the bootstrap, in the same container.
listener "tcp" {
  address     = "127.0.0.1:8100"
  tls_disable = true
}

listener "tcp" {
  address         = ":8200"
  cluster_address = "127.0.0.1:8201"
  tls_cert_file   = "/run/postern/tls.crt"
  tls_key_file    = "/run/postern/tls.key"
}

storage "raft" {
  path                   = "/var/lib/postern/data"
  node_id                = "postern"
  performance_multiplier = 1
}

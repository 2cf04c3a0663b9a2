images:
  # Where you pushed the four images of deploy/Dockerfile. The default is never pulled from anywhere.
  prefix: localhost/postern
  # Empty: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Where clients reach the API: POSTERN_PUBLIC_URL. Empty: the Ingress, or else the Service.
publicUrl: ""

ingress:
  # Empty: no Ingress.
  host: ""
  # The host's certificate. API keys and secrets pass here, so it is required.
  tlsSecret: ""
  className: ""
  # Your controller must pass WebSockets, large bodies and long requests.
  annotations: {}

api:
  replicas: 2
  # How long a replica that is ending waits for its requests, such as a long command.
  shutdownTimeoutSeconds: 3600
  env: {}
  resources:
    requests: {cpu: 100m, memory: 384Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

secrets:
  replicas: 2
  env: {}
  resources:
    requests: {cpu: 50m, memory: 256Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []

node:
  # Drain a node, and delete its boxes, before you take it away.
  replicas: 1
  storage: {size: 50Gi, className: ""}
  # More settings, such as POSTERN_PRIVATE_CIDRS. A value is text, or a valueFrom such as {secretKeyRef: ...}.
  env: {}
  # Files that appear in /etc/postern, for POSTERN_UPSTREAM_CA_FILE and POSTERN_HOSTS_FILE.
  files: {}
  # The cluster's ranges that look public. Private ones are closed anyway, and the chart finds the Services' own.
  internalCidrs: []
  # More egress rules for the network policy, for a private range that you open, or an upstream proxy.
  egress: []
  # Its sandboxes count too. Set no memory limit: reaching it can end all of them.
  resources:
    requests: {cpu: 250m, memory: 1Gi}
  nodeSelector: {}
  tolerations: []

postgres:
  # Empty: the chart runs its own, with the storage and resources below.
  host: ""
  port: 5432
  database: postern
  username: postern
  # Secrets with the keys "password" and "ca.crt".
  passwordSecret: ""
  caSecret: ""
  storage: {size: 10Gi, className: ""}
  resources:
    requests: {cpu: 100m, memory: 256Mi}

vault:
  # Empty: the chart runs its own, with the storage and resources below. Prepare yours with deploy/bootstrap/prepare-vault.
  url: ""
  # A Secret with the key "ca.crt". Empty: the public roots.
  caSecret: ""
  role: postern
  authPath: kubernetes
  storage: {size: 5Gi, className: ""}
  resources:
    requests: {cpu: 50m, memory: 256Mi}

networkPolicies:
  enabled: true
  # Who may read /q/metrics, on port 7409, as peers of a NetworkPolicy: [{namespaceSelector: ...}].
  scrapers: []

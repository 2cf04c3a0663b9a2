{{- $it := list . "secrets-service" .Values.secrets }}
{{- $vault := .Values.vault }}
{{- if not $vault.url }}
{{- $vault = dict "url" (printf "https://%s-vault:8200" .Release.Name) "caSecret" (printf "%s-secrets-service" .Release.Name)
  "role" "secrets-service" "authPath" "kubernetes" }}
{{- end }}
{{- $env := dict
  "POSTERN_SHUTDOWN_DELAY" "5s"
  "QUARKUS_VAULT_URL" $vault.url
  "QUARKUS_VAULT_TLS_USE_KUBERNETES_CA_CERT" "false"
  "QUARKUS_VAULT_AUTHENTICATION_KUBERNETES_ROLE" $vault.role
  "QUARKUS_VAULT_AUTHENTICATION_KUBERNETES_AUTH_MOUNT_PATH" $vault.authPath
  "QUARKUS_VAULT_AUTHENTICATION_KUBERNETES_JWT_TOKEN_PATH" "/run/vault/token"
  "QUARKUS_VAULT_RENEW_GRACE_PERIOD" "10m" }}
{{- if $vault.caSecret }}{{ $_ := set $env "QUARKUS_VAULT_TLS_CA_CERT" "/run/vault/ca.crt" }}{{ end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "postern.metadata" $it | nindent 2 }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "postern.metadata" $it | nindent 2 }}
spec:
  replicas: {{ .Values.secrets.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "postern.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "postern.selector" $it | nindent 8 }}
    spec:
      serviceAccountName: {{ .Release.Name }}-secrets-service
      automountServiceAccountToken: false
      {{- include "postern.pod" $it | nindent 6 }}
      {{- include "postern.unprivilegedPod" . | nindent 6 }}
      containers:
        - name: secrets-service
          {{- include "postern.image" $it | nindent 10 }}
          {{- include "postern.unprivileged" . | nindent 10 }}
          {{- include "postern.probes" . | nindent 10 }}
          resources: {{ toJson .Values.secrets.resources }}
          env: {{- include "postern.env" (mergeOverwrite $env .Values.secrets.env) | indent 12 }}
          volumeMounts:
            {{- include "postern.mounts" . | nindent 12 }}
            - {name: vault, mountPath: /run/vault, readOnly: true}
      volumes:
        {{- include "postern.volumes" $it | nindent 8 }}
        - name: vault
          projected:
            sources:
              # Good for Vault alone, not for the cluster's API.
              - serviceAccountToken: {path: token, audience: vault}
              {{- with $vault.caSecret }}
              - secret:
                  name: {{ quote . }}
                  items: [{key: ca.crt, path: ca.crt}]
              {{- end }}
---
{{ include "postern.service" (list . "secrets-service" (dict "peers" 7443)) }}
---
{{ include "postern.budget" $it }}

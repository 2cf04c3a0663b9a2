{{- $it := list . "sandbox-api" .Values.api }}
{{- $db := .Values.postgres }}
{{- $url := "jdbc:postgresql://%s:%d/%s?sslmode=verify-full&sslrootcert=%s/ca.crt" }}
{{- $env := dict
  "POSTERN_PUBLIC_URL" (include "postern.publicUrl" .)
  "POSTERN_SECRETS_ADDRESS" (printf "%s-secrets-service:7443" .Release.Name)
  "POSTERN_SHUTDOWN_DELAY" "5s"
  "POSTERN_SHUTDOWN_TIMEOUT" (printf "%ds" (int .Values.api.shutdownTimeoutSeconds))
  "QUARKUS_CONFIG_LOCATIONS" "/run/postern/settings.properties"
  "QUARKUS_DATASOURCE_JDBC_URL" (printf $url (printf "%s-postgres" .Release.Name) 5432 "postern" "/run/postern")
  "QUARKUS_DATASOURCE_USERNAME" "postern" }}
{{- if $db.host }}
{{- $password := dict "key" "password" "name" (required "postgres.host needs postgres.passwordSecret" $db.passwordSecret) }}
{{- $env = mergeOverwrite $env (dict
  "QUARKUS_DATASOURCE_JDBC_URL" (printf $url $db.host (int $db.port) (urlquery $db.database) "/run/postgres-ca")
  "QUARKUS_DATASOURCE_USERNAME" $db.username
  "QUARKUS_DATASOURCE_PASSWORD" (dict "secretKeyRef" $password)) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "postern.metadata" $it | nindent 2 }}
spec:
  replicas: {{ .Values.api.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- include "postern.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "postern.selector" $it | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: {{ add .Values.api.shutdownTimeoutSeconds 15 }}
      {{- include "postern.pod" $it | nindent 6 }}
      {{- include "postern.unprivilegedPod" . | nindent 6 }}
      containers:
        - name: sandbox-api
          {{- include "postern.image" $it | nindent 10 }}
          {{- include "postern.unprivileged" . | nindent 10 }}
          {{- include "postern.probes" . | nindent 10 }}
          resources: {{ toJson .Values.api.resources }}
          env: {{- include "postern.env" (mergeOverwrite $env .Values.api.env) | indent 12 }}
          volumeMounts:
            {{- include "postern.mounts" . | nindent 12 }}
            {{- if $db.host }}
            - {name: postgres-ca, mountPath: /run/postgres-ca, readOnly: true}
            {{- end }}
      volumes:
        {{- include "postern.volumes" $it | nindent 8 }}
        {{- if $db.host }}
        - name: postgres-ca
          secret:
            secretName: {{ required "postgres.host needs postgres.caSecret" $db.caSecret | quote }}
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
---
{{ include "postern.service" (list . "sandbox-api" (dict "http" 7400 "peers" 7443)) }}
---
{{ include "postern.budget" $it }}

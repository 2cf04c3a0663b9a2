{{- if not .Values.postgres.host }}
{{- $it := list . "postgres" .Values.api }}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "postern.metadata" $it | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-postgres
  selector:
    matchLabels: {{- include "postern.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "postern.selector" $it | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      {{- include "postern.pod" $it | nindent 6 }}
      {{- include "postern.unprivilegedPod" . | nindent 6 }}
      containers:
        - name: postgres
          {{- include "postern.image" (list . "support") | nindent 10 }}
          {{- include "postern.unprivileged" . | nindent 10 }}
          command: [/opt/postern/container/postgres]
          resources: {{ toJson .Values.postgres.resources }}
          readinessProbe:
            exec: {command: [pg_isready, --host=127.0.0.1, --username=postern]}
            periodSeconds: 3
            timeoutSeconds: 5
          lifecycle:
            preStop: # On TERM it would wait for its clients to leave.
              exec: {command: [bash, -c, kill -INT 1]}
          volumeMounts:
            {{- include "postern.mounts" . | nindent 12 }}
            - {name: data, mountPath: /var/lib/postern}
      volumes: {{- include "postern.volumes" $it | nindent 8 }}
  volumeClaimTemplates: {{- include "postern.claim" (list "data" .Values.postgres.storage) | nindent 4 }}
---
{{ include "postern.service" (list . "postgres" (dict "postgres" 5432)) }}
{{- end }}

{{- if not .Values.vault.url }}
{{- $it := list . "vault" .Values.secrets }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "postern.metadata" $it | nindent 2 }}
---
# Lets Vault ask the cluster whose token it was shown.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: postern:{{ .Release.Namespace }}:{{ .Release.Name }}-vault
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:auth-delegator"}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-vault, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "postern.metadata" $it | nindent 2 }}
spec:
  serviceName: {{ .Release.Name }}-vault
  selector:
    matchLabels: {{- include "postern.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "postern.selector" $it | nindent 8 }}
    spec:
      serviceAccountName: {{ .Release.Name }}-vault
      {{- include "postern.pod" $it | nindent 6 }}
      {{- include "postern.unprivilegedPod" . | nindent 6 }}
      containers:
        - name: vault
          {{- include "postern.image" (list . "support") | nindent 10 }}
          {{- include "postern.unprivileged" . | nindent 10 }}
          command: [/opt/postern/container/vault, {{ quote .Release.Namespace }}, {{ .Release.Name }}-secrets-service]
          resources: {{ toJson .Values.vault.resources }}
          readinessProbe:
            exec:
              command: [sh, -c, test -f /tmp/prepared && /opt/postern/container/ready 8100 /v1/sys/health]
            periodSeconds: 3
            timeoutSeconds: 5
          volumeMounts:
            {{- include "postern.mounts" . | nindent 12 }}
            - {name: data, mountPath: /var/lib/postern}
            - {name: keys, mountPath: /var/lib/postern-keys}
      volumes: {{- include "postern.volumes" $it | nindent 8 }}
  volumeClaimTemplates:
    {{- include "postern.claim" (list "data" .Values.vault.storage) | nindent 4 }}
    {{- include "postern.claim" (list "keys" (dict "size" "1Gi" "className" .Values.vault.storage.className)) | nindent 4 }}
---
{{ include "postern.service" (list . "vault" (dict "https" 8200)) }}
{{- end }}

{{- /* Keys and passwords are made in the cluster, so they are in no release record and no diff. */}}
{{- if gt (len .Release.Name) 36 }}{{ fail "the release's name has at most 36 characters" }}{{ end }}
{{- define "postern.hook" -}}
{{ include "postern.metadata" (list (first .) "credentials") }}
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: {{ index . 1 | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "postern.hook" (list . 0) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "postern.hook" (list . 0) | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, create, patch]
    resourceNames:
      {{- range list "ca" "keys" "postgres" "vault" "sandbox-api" "secrets-service" "proxy-node" }}
      - {{ $.Release.Name }}-{{ . }}
      {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "postern.hook" (list . 1) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ .Release.Name }}-credentials}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}-credentials, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "postern.hook" (list . 2) | nindent 2 }}
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: {{ .Release.Name }}-credentials
      {{- include "postern.pod" (list . "credentials" .Values.secrets) | nindent 6 }}
      {{- include "postern.unprivilegedPod" . | nindent 6 }}
      containers:
        - name: credentials
          {{- include "postern.image" (list . "support") | nindent 10 }}
          {{- include "postern.unprivileged" . | nindent 10 }}
          command: [/opt/postern/container/store-credentials, {{ quote .Release.Name }}]
          resources:
            requests: {cpu: 50m, memory: 32Mi}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {medium: Memory}

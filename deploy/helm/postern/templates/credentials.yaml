{{- /*
Keys and passwords are made in the cluster, so they are in no release record and no diff. The same job
runs before each install and upgrade, as "credentials", and weekly, as "renewal".
*/}}
{{- if gt (len .Release.Name) 36 }}{{ fail "the release's name has at most 36 characters" }}{{ end }}
{{- /* The third item is its place among the hooks. */}}
{{- define "postern.jobMetadata" -}}
{{ include "postern.metadata" . }}
{{- if eq (index . 1) "credentials" }}
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: {{ index . 2 | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- end }}
{{- define "postern.job" -}}
{{- $ := first . -}}
backoffLimit: 2
template:
  spec:
    restartPolicy: Never
    serviceAccountName: {{ $.Release.Name }}-{{ index . 1 }}
    {{- include "postern.pod" (append . $.Values.secrets) | nindent 4 }}
    {{- include "postern.unprivilegedPod" $ | nindent 4 }}
    containers:
      - name: credentials
        {{- include "postern.image" (list $ "support") | nindent 8 }}
        {{- include "postern.unprivileged" $ | nindent 8 }}
        command: [/opt/postern/container/store-credentials, {{ quote $.Release.Name }}]
        resources:
          requests: {cpu: 50m, memory: 32Mi}
        volumeMounts:
          - {name: tmp, mountPath: /tmp}
    volumes:
      - name: tmp
        emptyDir: {medium: Memory}
{{- end }}
{{- range $job := list "credentials" "renewal" }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "postern.jobMetadata" (list $ $job 0) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "postern.jobMetadata" (list $ $job 0) | nindent 2 }}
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
metadata: {{- include "postern.jobMetadata" (list $ $job 1) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $.Release.Name }}-{{ $job }}}
subjects:
  - {kind: ServiceAccount, name: {{ $.Release.Name }}-{{ $job }}, namespace: {{ quote $.Release.Namespace }}}
---
{{- end }}
apiVersion: batch/v1
kind: Job
metadata: {{- include "postern.jobMetadata" (list . "credentials" 2) | nindent 2 }}
spec: {{- include "postern.job" (list . "credentials") | nindent 2 }}
---
apiVersion: batch/v1
kind: CronJob
metadata: {{- include "postern.metadata" (list . "renewal") | nindent 2 }}
spec:
  schedule: "@weekly"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec: {{- include "postern.job" (list . "renewal") | nindent 6 }}

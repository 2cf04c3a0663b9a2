{{/* Those that take a list get the chart's context first, and then a component's name. */}}

{{- define "postern.selector" -}}
app.kubernetes.io/name: postern
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ index . 1 }}
{{- end }}

{{- define "postern.metadata" -}}
name: {{ (first .).Release.Name }}-{{ index . 1 }}
labels: {{- include "postern.selector" . | nindent 2 }}
{{- end }}

{{- define "postern.image" -}}
{{- $ := first . -}}
image: {{ printf "%s/%s:%s" $.Values.images.prefix (index . 1) ($.Values.images.tag | default $.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $.Values.images.pullPolicy }}
{{- end }}

{{/* What every pod has. The third item is the component's values. */}}
{{- define "postern.pod" -}}
enableServiceLinks: false
{{- with (first .).Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with pick (index . 2) "nodeSelector" "tolerations" }}
{{ toYaml . }}
{{- end }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "postern.selector" . | nindent 8 }}
{{- end }}

{{- define "postern.unprivilegedPod" -}}
securityContext:
  runAsNonRoot: true
  runAsUser: 65534
  runAsGroup: 65534
  fsGroup: 65534
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "postern.unprivileged" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* The credentials that the job made for it, and somewhere to unpack C libraries. */}}
{{- define "postern.volumes" -}}
- name: credentials
  secret: {secretName: {{ (first .).Release.Name }}-{{ index . 1 }}, defaultMode: 288} # 0440
- name: tmp
  emptyDir: {medium: Memory, sizeLimit: 64Mi}
{{- end }}

{{- define "postern.mounts" -}}
- {name: credentials, mountPath: /run/postern, readOnly: true}
- {name: tmp, mountPath: /tmp}
{{- end }}

{{/* Takes a map of settings. Each is text, or where to get it from. */}}
{{- define "postern.env" -}}
{{- range $name, $value := . }}
- name: {{ quote $name }}
  {{- if kindIs "map" $value }}
  valueFrom: {{ toJson $value }}
  {{- else }}
  value: {{ toString $value | replace "$" "$$" | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "postern.readiness" -}}
ports:
  - {name: metrics, containerPort: 7409}
readinessProbe:
  httpGet: {path: /q/health/ready, port: 7409}
  periodSeconds: 2
  timeoutSeconds: 5
{{- end }}

{{/* A service waits five minutes for its server before it listens. */}}
{{- define "postern.probes" -}}
{{ include "postern.readiness" . }}
startupProbe:
  httpGet: {path: /q/health/live, port: 7409}
  periodSeconds: 2
  timeoutSeconds: 5
  failureThreshold: 180
livenessProbe:
  httpGet: {path: /q/health/live, port: 7409}
  timeoutSeconds: 5
  failureThreshold: 6
{{- end }}

{{/* Takes a volume's name and its storage values. */}}
{{- define "postern.claim" -}}
{{- $storage := index . 1 -}}
- metadata: {name: {{ first . }}}
  spec:
    accessModes: [ReadWriteOnce]
    {{- with $storage.className }}
    storageClassName: {{ quote . }}
    {{- end }}
    resources:
      requests: {storage: {{ quote $storage.size }}}
{{- end }}

{{/* The third item maps each port's name to its number. */}}
{{- define "postern.service" -}}
apiVersion: v1
kind: Service
metadata: {{- include "postern.metadata" . | nindent 2 }}
spec:
  selector: {{- include "postern.selector" . | nindent 4 }}
  ports:
    {{- range $name, $port := index . 2 }}
    - {name: {{ $name }}, port: {{ $port }}}
    {{- end }}
{{- end }}

{{- define "postern.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "postern.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "postern.selector" . | nindent 6 }}
{{- end }}

{{- define "postern.publicUrl" -}}
{{- if .Values.publicUrl }}{{ .Values.publicUrl }}
{{- else if .Values.ingress.host }}https://{{ lower .Values.ingress.host }}
{{- else }}http://{{ .Release.Name }}-sandbox-api.{{ .Release.Namespace }}.svc:7400
{{- end }}
{{- end }}

{{/* Separated by spaces. Some clouds take the Services' addresses from a public range. */}}
{{- define "postern.internalCidrs" -}}
{{- $ranges := .Values.node.internalCidrs }}
{{- if .Capabilities.APIVersions.Has "networking.k8s.io/v1/ServiceCIDR" }}
{{- range (lookup "networking.k8s.io/v1" "ServiceCIDR" "" "").items }}
{{- $ranges = concat $ranges .spec.cidrs }}
{{- end }}
{{- end }}
{{- $ranges | uniq | join " " }}
{{- end }}

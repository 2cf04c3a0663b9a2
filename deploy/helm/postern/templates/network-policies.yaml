{{- /* Takes a component, a port, and the components that may call it there. */}}
{{- define "postern.policy" -}}
{{- $ := first . -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "postern.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "postern.selector" . | nindent 6 }}
  ingress:
    - ports: [{port: {{ index . 2 }}}]
      from:
        {{- range slice . 3 }}
        - podSelector:
            matchLabels: {{- include "postern.selector" (list $ .) | nindent 14 }}
        {{- end }}
    {{- with $.Values.networkPolicies.scrapers }}
    - ports: [{port: 7409}]
      from: {{ toJson . }}
    {{- end }}
{{- end }}
{{- if .Values.networkPolicies.enabled }}
{{- $closed := concat
  (list "10.0.0.0/8" "172.16.0.0/12" "192.168.0.0/16" "100.64.0.0/10" "169.254.0.0/16" "fc00::/7" "fe80::/10")
  (include "postern.internalCidrs" . | splitList " " | compact) | uniq }}
{{ include "postern.policy" (list . "sandbox-api" 7443 "proxy-node") }}
    - ports: [{port: 7400}]
---
{{ include "postern.policy" (list . "secrets-service" 7443 "sandbox-api" "proxy-node") }}
---
{{ include "postern.policy" (list . "proxy-node" 7443 "sandbox-api" "proxy-node") }}
  # A second wall behind the proxy's own guard: DNS, its peers and the internet.
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports: [{port: 7443}]
      to:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: postern, app.kubernetes.io/instance: {{ quote .Release.Name }}}
    - to:
        {{- range $all := list "0.0.0.0/0" "::/0" }}
        - ipBlock:
            cidr: {{ quote $all }}
            except:
              {{- range $closed }}
              {{- if eq (contains ":" .) (contains ":" $all) }}
              - {{ quote . }}
              {{- end }}
              {{- end }}
        {{- end }}
    {{- with .Values.node.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- if not .Values.postgres.host }}
---
{{ include "postern.policy" (list . "postgres" 5432 "sandbox-api") }}
{{- end }}
{{- if not .Values.vault.url }}
---
{{ include "postern.policy" (list . "vault" 8200 "secrets-service") }}
{{- end }}
{{- end }}

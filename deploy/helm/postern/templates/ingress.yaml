{{- with .Values.ingress }}
{{- if .host }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "postern.metadata" (list $ "sandbox-api") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ lower .host | quote }}]
      secretName: {{ required "ingress.host needs ingress.tlsSecret" .tlsSecret | quote }}
  rules:
    - host: {{ lower .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ $.Release.Name }}-sandbox-api
                port: {name: http}
{{- end }}
{{- end }}

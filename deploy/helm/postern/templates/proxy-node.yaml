{{- $it := list . "proxy-node" .Values.node }}
{{- $env := dict
  "POSTERN_API_ADDRESS" (printf "%s-sandbox-api:7443" .Release.Name)
  "POSTERN_SECRETS_ADDRESS" (printf "%s-secrets-service:7443" .Release.Name) }}
{{- if hasKey .Values.node.env "POSTERN_INTERNAL_CIDRS" }}{{ fail "write POSTERN_INTERNAL_CIDRS as node.internalCidrs" }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "postern.metadata" $it | nindent 2 }}
data: {{ toJson .Values.node.files }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "postern.metadata" $it | nindent 2 }}
spec:
  replicas: {{ .Values.node.replicas }}
  serviceName: {{ .Release.Name }}-proxy-node # There is none: a node tells the API its address.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "postern.selector" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "postern.selector" $it | nindent 8 }}
      annotations:
        checksum/files: {{ toJson .Values.node.files | sha256sum }}
    spec:
      automountServiceAccountToken: false
      {{- include "postern.pod" $it | nindent 6 }}
      containers:
        - name: proxy-node
          {{- include "postern.image" $it | nindent 10 }}
          securityContext:
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [SYS_ADMIN, NET_ADMIN, NET_BIND_SERVICE, SYS_PTRACE, SYS_CHROOT, SYS_NICE, SETUID, SETGID, SETPCAP, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL]
            seccompProfile: {type: Unconfined}
            appArmorProfile: {type: Unconfined}
            seLinuxOptions: {type: spc_t}
          # No liveness probe: it would end every sandbox, and the supervisor restarts the process.
          {{- include "postern.readiness" . | nindent 10 }}
          resources: {{ toJson .Values.node.resources }}
          env:
            - name: MACHINE_ADDRESS
              valueFrom: {fieldRef: {fieldPath: status.hostIP}}
            - name: POSTERN_INTERNAL_CIDRS
              value: {{ printf "$(KUBERNETES_SERVICE_HOST) $(MACHINE_ADDRESS) %s" (include "postern.internalCidrs" .) | quote }}
            {{- include "postern.env" (mergeOverwrite $env .Values.node.env) | indent 12 }}
          volumeMounts:
            {{- include "postern.mounts" . | nindent 12 }}
            - {name: files, mountPath: /etc/postern, readOnly: true}
            - {name: data, mountPath: /var/lib/postern}
      volumes:
        {{- include "postern.volumes" $it | nindent 8 }}
        - name: files
          configMap: {name: {{ .Release.Name }}-proxy-node}
  volumeClaimTemplates: {{- include "postern.claim" (list "data" .Values.node.storage) | nindent 4 }}
---
{{ include "postern.budget" $it }}

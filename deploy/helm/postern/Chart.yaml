apiVersion: v2
name: postern
description: Sandboxes that use credentials without holding them
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"

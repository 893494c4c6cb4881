apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: sidecars
  annotations:
    config.kubernetes.io/function: "exec: {path: podgraft}"
spec:
  seed: 7

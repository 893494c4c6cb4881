apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: sidecars
spec:
  seed: 7
  strict: true # kustomize shows a plugin's stderr only when it fails

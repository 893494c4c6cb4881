apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: canary
spec:
  paths: [apps]
  policy: [mesh.yaml]
  seed: 2
  model: rendered
  strict: true

apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: overrides
spec:
  paths: [app.yaml]
  policy: [mesh.yaml]

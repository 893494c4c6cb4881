apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: exit-priority
spec:
  paths: [app.yaml]
  policy: [mesh.yaml]

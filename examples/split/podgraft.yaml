apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: split
spec:
  paths: [app.yaml]
  policy: [mesh.yaml]
  history: [history]

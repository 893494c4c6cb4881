apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: beside-kruise
spec:
  paths: [app.yaml]
  policy: [mesh.yaml]
  mark: true

apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: exec-update-strategy
spec:
  paths: [app.yaml]
  policy: [mesh.yaml]
  history: [old.yaml]

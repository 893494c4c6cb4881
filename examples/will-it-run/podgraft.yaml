apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: will-it-run
spec:
  paths: [app.yaml]
  policy: [mesh.yaml]

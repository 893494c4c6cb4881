apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: standalone
spec:
  paths: [app.yaml]
  policy: [mesh.yaml]
  standalone: true

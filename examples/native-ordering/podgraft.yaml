apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: native-ordering
spec:
  paths: [app.yaml]
  policy: [mesh.yaml]
  ordering: native

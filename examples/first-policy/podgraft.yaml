apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: first-policy
spec:
  paths: [web.yaml]
  policy: [logs.yaml]
  standalone: true

apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: runtime-class
spec:
  paths: [pod.yaml]
  policy: [sandbox.yaml]

apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: decoration-groups
spec:
  paths: [pod.yaml]
  policy: [logging.yaml]

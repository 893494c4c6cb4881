apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: shop
spec:
  paths: [apps]
  policy: [policies]
  strict: true # pre-commit hides the output of a hook that passes

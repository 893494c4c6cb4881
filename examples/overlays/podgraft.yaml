apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: shop
spec:
  kustomize: [prod, staging]
  policy: [mesh.yaml]
  model: rendered
  strict: true

namespace: shop
resources:
  - ../base
patches:
  - target: {kind: Deployment, name: web}
    patch: '[{"op": "add", "path": "/spec/template/spec/containers/0/args", "value": ["--live"]}]'

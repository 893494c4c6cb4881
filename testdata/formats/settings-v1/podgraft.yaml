apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: podgraft
spec:
  paths: [apps]
  policy: [mesh.yaml]
  history: [history]
  exclude: [apps/old/]
  workloads: [{group: serving.knative.dev, kind: Service, templates: [spec.template]}]
  seed: 7
  namespace: shop
  output: yaml
  ordering: kruise
  asReleased: false
  featureGates: {EnableSortSidecarContainerByName: true}
  noVerify: false
  prune: false
  owner: platform
  mark: true
  keepPolicies: false
  strict: true
  allow: [no-match]
  diagnostics: text
  logFile: null
  color: never
  quiet: false
  model: rendered
  plan: null
  from: []

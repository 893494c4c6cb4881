apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: mesh
spec:
  customVersion: v2
  selector:
    matchLabels:
      app: web
  containers:
    - name: proxy
      image: envoyproxy/envoy:v1.32.0
  injectionStrategy:
    revision:
      customVersion: v1
      policy: Partial
  updateStrategy:
    partition: 90% # the share that stays on v1

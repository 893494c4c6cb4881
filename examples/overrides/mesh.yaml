apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: mesh
  annotations:
    podgraft.dev/overridable: resources,env
spec:
  selector:
    matchLabels:
      app: web
  containers:
    - name: proxy
      image: envoyproxy/envoy:v1.31.0
      resources:
        limits:
          cpu: 500m
          memory: 128Mi

apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: mesh
spec:
  selector:
    matchLabels:
      app: web
  containers:
    - name: proxy
      image: envoyproxy/envoy:v1.31.0

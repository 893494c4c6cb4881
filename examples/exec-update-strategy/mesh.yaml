apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: mesh
spec:
  selector:
    matchLabels:
      mesh: "on"
  containers:
    - name: proxy
      image: envoyproxy/envoy:v1.32.0
  injectionStrategy:
    execUpdateStrategy: true
  updateStrategy:
    partition: 70%

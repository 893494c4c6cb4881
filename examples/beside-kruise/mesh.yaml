apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: mesh
spec:
  selector:
    matchLabels:
      mesh: "on"
    matchExpressions:
      # Leaves baked templates to podgraft.
      - key: podgraft.dev/baked
        operator: DoesNotExist
  containers:
    - name: proxy
      image: envoyproxy/envoy:v1.31.0

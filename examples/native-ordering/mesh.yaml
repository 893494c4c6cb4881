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
      image: envoyproxy/envoy:v1.31.0
      env:
        - name: KRUISE_CONTAINER_PRIORITY
          value: "1"
        - name: KRUISE_EXIT_PRIORITY
          value: "1"
      readinessProbe:
        httpGet:
          path: /ready
          port: 9901

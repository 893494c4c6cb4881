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
      volumeMounts:
        - name: proxy-config
          mountPath: /etc/envoy
  volumes:
    - name: proxy-config
      configMap:
        name: proxy-config

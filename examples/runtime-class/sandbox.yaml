apiVersion: apps.kusionstack.io/v1alpha1
kind: PodDecoration
metadata:
  name: sandbox
  namespace: shop
spec:
  selector:
    matchLabels:
      app: web
  template:
    runtimeClassName: gvisor

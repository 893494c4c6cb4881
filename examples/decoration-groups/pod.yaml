apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels:
    app: web
    tier: critical
spec:
  containers:
    - name: web
      image: registry.example.com/shop/web:1.0

apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 10
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        tier: backend
    spec:
      containers:
        - name: web
          image: registry.example.com/shop/web:1.0
        # Takes care of TLS between the services.
        - name: proxy
          image: envoyproxy/envoy:v1.31.0
          resources:
            requests:
              cpu: 50m
              memory: 128Mi

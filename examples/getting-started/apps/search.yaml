apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: shop
spec:
  replicas: 4
  selector:
    matchLabels:
      app: search
  template:
    metadata:
      labels:
        app: search
        tier: backend
    spec:
      containers:
        - name: search
          image: registry.example.com/shop/search:1.0
        # Takes care of TLS between the services.
        - name: proxy
          image: envoyproxy/envoy:v1.31.0
          resources:
            requests:
              cpu: 50m
              memory: 256Mi

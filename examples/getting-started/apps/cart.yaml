apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
spec:
  replicas: 6
  selector:
    matchLabels:
      app: cart
  template:
    metadata:
      labels:
        app: cart
        tier: backend
    spec:
      containers:
        - name: cart
          image: registry.example.com/shop/cart:1.0
        # Takes care of TLS between the services.
        - name: proxy
          image: envoyproxy/envoy:v1.31.0
          resources:
            requests:
              cpu: 50m
              memory: 128Mi

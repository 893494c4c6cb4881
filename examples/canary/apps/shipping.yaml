apiVersion: apps/v1
kind: Deployment
metadata:
  name: shipping
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: shipping
  template:
    metadata:
      labels:
        app: shipping
        mesh: "on"
    spec:
      containers:
        - name: shipping
          image: registry.example.com/shop/shipping:1.0

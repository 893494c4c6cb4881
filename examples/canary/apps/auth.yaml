apiVersion: apps/v1
kind: Deployment
metadata:
  name: auth
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: auth
  template:
    metadata:
      labels:
        app: auth
        mesh: "on"
    spec:
      containers:
        - name: auth
          image: registry.example.com/shop/auth:1.0

apiVersion: apps/v1
kind: Deployment
metadata:
  name: payment
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: payment
  template:
    metadata:
      labels:
        app: payment
        mesh: "on"
    spec:
      containers:
        - name: payment
          image: registry.example.com/shop/payment:1.0

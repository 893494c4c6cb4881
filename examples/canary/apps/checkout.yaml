apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
        mesh: "on"
    spec:
      containers:
        - name: checkout
          image: registry.example.com/shop/checkout:1.0

apiVersion: apps/v1
kind: Deployment
metadata:
  name: cart
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: cart
  template:
    metadata:
      labels:
        app: cart
        mesh: "on"
    spec:
      containers:
        - name: cart
          image: registry.example.com/shop/cart:1.0

apiVersion: apps/v1
kind: Deployment
metadata:
  name: reviews
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: reviews
  template:
    metadata:
      labels:
        app: reviews
        mesh: "on"
    spec:
      containers:
        - name: reviews
          image: registry.example.com/shop/reviews:1.0

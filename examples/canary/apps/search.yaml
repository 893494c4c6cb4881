apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: search
  template:
    metadata:
      labels:
        app: search
        mesh: "on"
    spec:
      containers:
        - name: search
          image: registry.example.com/shop/search:1.0

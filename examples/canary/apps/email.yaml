apiVersion: apps/v1
kind: Deployment
metadata:
  name: email
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: email
  template:
    metadata:
      labels:
        app: email
        mesh: "on"
    spec:
      containers:
        - name: email
          image: registry.example.com/shop/email:1.0

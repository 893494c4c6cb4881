apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 3
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        mesh: "on"
    spec:
      containers:
        - name: web
          image: registry.example.com/shop/web:1.0

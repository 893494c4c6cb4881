apiVersion: apps/v1
kind: Deployment
metadata:
  name: ads
  namespace: shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: ads
  template:
    metadata:
      labels:
        app: ads
        mesh: "on"
    spec:
      containers:
        - name: ads
          image: registry.example.com/shop/ads:1.0

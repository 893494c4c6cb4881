apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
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
      annotations:
        kruise.io/container-exit-priority: '{"log-agent": 2, "proxy": 1}'
        container-exit-priority.kruise.io/auto-inject-prestop: "true"
    spec:
      containers:
        - name: log-agent
          image: fluent/fluent-bit:3.1.9
        - name: web
          image: registry.example.com/shop/web:1.0

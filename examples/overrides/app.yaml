apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    podgraft.dev/override: |
      proxy:
        resources: {limits: {memory: 1Gi}}
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: nginx:1.27

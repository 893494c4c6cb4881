apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 8
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web, logs: shipped}
    spec:
      containers:
        - name: web # serves the storefront
          image: nginx:1.27

apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  namespace: shop
spec:
  selector:
    matchLabels: {app: orders}
  template:
    metadata:
      labels: {app: orders, logs: files, database: shop, secrets: vault, runtime: java}
    spec:
      containers:
        - name: app
          image: registry.example.com/shop/orders:1.0
          env:
            - {name: SERVICE, value: orders}
          volumeMounts:
            - {name: logs, mountPath: /var/log/app}
      volumes:
        - {name: logs, emptyDir: {}}

---
# The shop's web tier.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: 4
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        app: web
        mesh: "on" # opts in to the proxy
    spec:
      containers:
        # Serves the storefront.
        - name: web
          image: registry.example.com/shop/web:2.3.0
          ports:
            - containerPort: 8080
---
apiVersion: apps.kusionstack.io/v1alpha1
kind: CollaSet
metadata:
  name: cart
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels: {app: cart}
  updateStrategy:
    podUpgradePolicy: Replace
  template:
    metadata:
      labels:
        app: cart
        mesh: "on"
    spec:
      containers:
        - name: cart
          image: registry.example.com/shop/cart:1.8.2
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: proxy-config
  namespace: shop
data:
  envoy.yaml: "admin: {}"

apiVersion: apps.kusionstack.io/v1alpha1
kind: PodDecoration
metadata:
  name: basic-logs
  namespace: shop
spec:
  selector:
    matchLabels:
      app: web
  injectStrategy:
    group: logging
    weight: 0
  template:
    containers:
      - name: logs
        image: fluent/fluent-bit:3.1.9
---
apiVersion: apps.kusionstack.io/v1alpha1
kind: PodDecoration
metadata:
  name: audit-logs
  namespace: shop
spec:
  selector:
    matchLabels:
      tier: critical
  injectStrategy:
    group: logging
    weight: 10
  template:
    containers:
      - name: logs
        image: timberio/vector:0.41.1-alpine

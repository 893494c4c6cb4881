---
apiVersion: apps.kusionstack.io/v1alpha1
kind: PodDecoration
metadata:
  name: tracing
  namespace: shop
spec:
  selector:
    matchLabels:
      app: cart
  template:
    primaryContainers:
      - targetPolicy: ByName
        name: cart
        env:
          - name: OTEL_EXPORTER_OTLP_ENDPOINT
            value: http://localhost:4317
    containers:
      - injectPolicy: AfterPrimaryContainer
        name: collector
        image: otel/opentelemetry-collector:0.110.0

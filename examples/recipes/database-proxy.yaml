apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: database-proxy
spec:
  selector:
    matchLabels: {database: shop}
  initContainers:
    - name: sql-proxy
      image: gcr.io/cloud-sql-connectors/cloud-sql-proxy:2.14.0
      args: [--health-check, --http-address=0.0.0.0, "project:region:shop"]
      restartPolicy: Always
      podInjectPolicy: BeforeAppContainer # before the app's migrations too
      startupProbe:
        httpGet: {path: /startup, port: 9090}

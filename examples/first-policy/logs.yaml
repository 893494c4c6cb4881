apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: logs
spec:
  selector:
    matchLabels: {logs: shipped}
  containers:
    - name: shipper
      image: fluent/fluent-bit:3.1

apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: log-shipper
spec:
  selector:
    matchLabels: {logs: files}
  containers:
    - name: shipper
      image: fluent/fluent-bit:3.1
      args: [-i, tail, -p, path=/var/log/app/*.log, -t, $(SERVICE), -o, stdout]
      podInjectPolicy: AfterAppContainer
      shareVolumePolicy: {type: enabled}
      transferEnv:
        - {sourceContainerName: app, envName: SERVICE}

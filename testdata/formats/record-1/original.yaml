apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: null
spec:
  selector:
    matchLabels: &labels {app: web}
  template:
    metadata:
      labels: *labels
      annotations: {apps.kruise.io/container-launch-priority: Ordered}
    spec:
      imagePullSecrets: [{name: a}, {name: a}]
      containers:
        # Starts first.
        - name: helper
          image: 'helper:1'
        - name: app
          image: "app:1" # pinned
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data
          # scratch space
          emptyDir: { }

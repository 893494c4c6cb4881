apiVersion: apps.kusionstack.io/v1alpha1
kind: PodDecoration
metadata:
  name: secrets
  namespace: shop
spec:
  selector:
    matchLabels: {secrets: vault}
  template:
    initContainers:
      - name: fetch-secrets
        image: registry.example.com/platform/fetch-secrets:1.2
        args: [--to, /secrets]
        volumeMounts: [{name: secrets, mountPath: /secrets}]
    primaryContainers:
      - targetPolicy: ByName
        name: app
        volumeMounts: [{name: secrets, mountPath: /secrets, readOnly: true}]
    volumes:
      - {name: secrets, emptyDir: {medium: Memory}}

apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: shop
spec:
  policy: [mesh.yaml]
  namespace: shop # Helm does not pass the release's
  strict: true # Helm hides warnings
  logFile: podgraft.log # and Helm 4 hides errors too

apiVersion: podgraft.dev/v1
kind: Podgraft
metadata:
  name: recipes
spec:
  paths: [app.yaml]
  strict: true
  standalone: true

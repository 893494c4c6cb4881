apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: shop
resources:
  - app.yaml
  - mesh.yaml
configMapGenerator:
  - name: proxy-config
    literals:
      - LOG_LEVEL=info
transformers:
  - sidecars.yaml

resources:
  - web.yaml
configMapGenerator:
  - name: proxy-config
    literals:
      - LOG_LEVEL=info

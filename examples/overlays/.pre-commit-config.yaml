repos:
  - repo: https://example.com/podgraft.git # where you get podgraft from
    rev: v0.1.0
    hooks:
      - id: podgraft-render
      - id: podgraft-check # fails until new files in rendered/ are added
        args: [--output-dir, rendered]

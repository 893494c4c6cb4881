repos:
  - repo: https://example.com/podgraft.git # where you get podgraft from
    rev: v0.1.0
    hooks:
      - id: podgraft-validate
      - id: podgraft-inject

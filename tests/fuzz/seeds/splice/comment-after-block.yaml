a: |
 x
b: 1

  # about b
---
a: |
 x

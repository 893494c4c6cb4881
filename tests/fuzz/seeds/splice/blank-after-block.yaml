a: |+
 x
b: 1

c: 2
---
a: |+
 x
c: 2

a: [b, c: , d]
---
a: [b, e, d]

a: [b, c: , d]
---
a: [b, e,b, c: , d_]

# comment
a: &x {b: [1, 0644, on, "q\"\n", 'it''s'], c: ~}
d:
- e: *x
  <<: *x
  f: |+
    text

- - !!str 1e3
  - >-
    folded
? g
: http://h:1/#i # j
---
k:
  l: [m, {n: o:1}]
  p:
  - q: -r
    s:

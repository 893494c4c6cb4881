a: &x
  b: 1 # one
c: *x
d:
  # first
  - name: e
    f: |
      g
    h: [i, j]
  - {name: k}
l:
  <<: *x
  m: {}
---
a: {b: 2}
c: {b: 1}
d: [{name: z}, {name: k, v: "1\n2"}]
l: {b: 3, m: {q: [{name: e, f: "g\n", h: [i]}]}}

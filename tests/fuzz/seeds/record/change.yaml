containers: [{name: a, env: [{name: x}, {name: x, value: "1"}]}, {name: b, image: i}]
tolerations: [{key: k}, {}]
labels:
---
containers: [{name: s}, {name: a, env: [{name: x}, {name: x, value: "2"}], args: [q]}]
initContainers: [{name: b, image: i, restartPolicy: Always}]
tolerations: [{key: k, effect: e}, {}, {}]
labels: {l: v}

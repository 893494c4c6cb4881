apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    podgraft.dev/record: |-
      {"v":2,"layers":[{"undo":"M(~A(+R)) S(T(M(A(+D)) S(C(+proxy^1 helper(*E(+TRACE) ![\"set\",\"image\",\"helper:1\",\"app:traced\"]) app(*E(+TRACE) ![\"set\",\"image\",\"app:1\",\"app:traced\"])) imagePullSecrets(![\"cut\",[{\"name\":\"a\"}],{\"name\":\"a\"},[{\"name\":\"a\"}]]) V(+conf^1))))","text":[[4008472867,1,0,"  annotations: null\n"]],"sum":"3cf44fff",
      "PodDecoration/tracing":
      "85b96484d6:d531d594c94144566594c941445665",
      "SidecarSet/mesh":
      "55fd899f6d:eab1cdec3a30"}]}
spec:
  selector:
    matchLabels: &labels {app: web}
  template:
    metadata:
      labels: *labels
      annotations: {apps.kruise.io/container-launch-priority: Ordered, kubectl.kubernetes.io/default-container: helper}
    spec:
      imagePullSecrets: [{name: a}]
      containers:
        - name: proxy
          image: proxy:1
          volumeMounts:
            - name: conf
              mountPath: /c
        # Starts first.
        - name: helper
          image: 'app:traced'
          env:
            - name: TRACE
              value: "1"
        - name: app
          image: "app:traced" # pinned
          volumeMounts:
            - {name: data, mountPath: /data}
          env:
            - name: TRACE
              value: "1"
      volumes:
        - name: data
          # scratch space
          emptyDir: { }
        - name: conf
          emptyDir: {}

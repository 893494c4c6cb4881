apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    podgraft.dev/record: '{"v":1,"layers":[{"policies":["PodDecoration/tracing","SidecarSet/mesh"],"undo":[["in","metadata",["fill","annotations",["add","podgraft.dev/record"]]],["in","spec",["in","template",["in","metadata",["in","annotations",["add","kruise.io/sidecarset-hash","kruise.io/sidecarset-hash-without-image","kruise.io/sidecarset-injected-list","poddecoration.kusionstack.io/revisions"]],["in","labels",["add","poddecoration.kusionstack.io/pd-tracing"]]],["in","spec",["in","containers",["add","proxy"],["in","helper",["new","env",["add","TRACE"]],["set","image","helper:1","app:traced"]],["in","app",["new","env",["add","TRACE"]],["set","image","app:1","app:traced"]]],["in","imagePullSecrets",["cut",[{"name":"a"}],{"name":"a"},[{"name":"a"}]]],["in","volumes",["add","conf"]]]]]],"digests":"0580fc94c94144566594c941445665ec3a30","text":[[4008472867,1,0,"  annotations: null\n"],[1839376893,2,0,"      labels: *labels\n"]]}],"sum":"9b75572c"}'
spec:
  selector:
    matchLabels: &labels {app: web}
  template:
    metadata:
      labels:
        app: web
        poddecoration.kusionstack.io/pd-tracing: tracing-85b96484d6
      annotations: {apps.kruise.io/container-launch-priority: Ordered, poddecoration.kusionstack.io/revisions: '[{"name":"tracing","revision":"tracing-85b96484d6"}]', kruise.io/sidecarset-injected-list: mesh, kruise.io/sidecarset-hash: '{"mesh":{"updateTimestamp":"1970-01-01T00:00:00Z","hash":"2wxdd296299f5c74cb7v594bfv4cb9b5dv6zc464f24w4xv9c9f6v972956bbz85","sidecarSetName":"mesh","sidecarList":["proxy"],"controllerRevision":"mesh-55fd899f6d"}}', kruise.io/sidecarset-hash-without-image: '{"mesh":{"updateTimestamp":"1970-01-01T00:00:00Z","hash":"ff44z75764wzbbbxv4v8f6cv6w6484zvv42ff2z4ff7zdc24vzdb284872bx4wwb","sidecarSetName":"mesh","sidecarList":["proxy"]}}'}
    spec:
      imagePullSecrets: [{name: a}]
      containers:
        - name: proxy
          image: proxy:1
          volumeMounts:
            - name: conf
              mountPath: /c
          env:
            - name: IS_INJECTED
              value: "true"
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

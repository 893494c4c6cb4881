apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    podgraft.dev/record: '{"v":1,"layers":[{"policies":["PodDecoration/d"],"undo":[["in","metadata",["fill","annotations",["add","podgraft.dev/record"]]],["in","spec",["in","template",["in","metadata",["in","annotations",["add","poddecoration.kusionstack.io/revisions"]],["in","labels",["add","poddecoration.kusionstack.io/pd-d"]]],["in","spec",["in","containers",["in","app",["set","image","app:1","app:2"],["in","volumeMounts",["add",{"mountPath":"/other"}],["cut",{"mountPath":"/data"},{"name":"data","mountPath":"/data"},null]]]],["new","tolerations",["add",[{"operator":"Exists"}]]],["in","volumes",["set","data",{"name":"data","emptyDir":{}},{"name":"data","secret":{"secretName":"s"}}]]]]]],"text":[[4008472867,1,0,"  annotations: null\n"],[1839376893,2,0,"      labels: *labels\n"],[223651437,1,0,""],[1526961798,1,0,"          # scratch space\n          emptyDir: { }\n"]]},{"owner":"mesh","policies":["SidecarSet/mesh"],"undo":[["in","spec",["in","template",["in","metadata",["in","annotations",["add","kruise.io/sidecarset-hash","kruise.io/sidecarset-hash-without-image","kruise.io/sidecarset-injected-list"]]],["in","spec",["move","helper",null],["in","containers",["in","helper",["add","restartPolicy"]]],["in","imagePullSecrets",["cut",[{"name":"a"}],{"name":"a"},[{"name":"a"}]]],["new","initContainers",["add","proxy"]]]]]]}],"sum":"57a8f21d"}'
spec:
  selector:
    matchLabels: &labels {app: web}
  template:
    metadata:
      labels:
        app: web
        poddecoration.kusionstack.io/pd-d: d-69d8fbfb77
      annotations: {apps.kruise.io/container-launch-priority: Ordered, poddecoration.kusionstack.io/revisions: '[{"name":"d","revision":"d-69d8fbfb77"}]', kruise.io/sidecarset-injected-list: mesh, kruise.io/sidecarset-hash: '{"mesh":{"updateTimestamp":"1970-01-01T00:00:00Z","hash":"644x7d585784787cb65c4v9fv2bz2965wfvdww4v4dczxv4xcb645zc86746b8cz","sidecarSetName":"mesh","sidecarList":["proxy"],"controllerRevision":"mesh-ffb6bf4cf"}}', kruise.io/sidecarset-hash-without-image: '{"mesh":{"updateTimestamp":"1970-01-01T00:00:00Z","hash":"c444cx79x98wd9cwzcw9c2584b5bzf92wvvfcdb58w5dw8xbbcxw78f44zb44254","sidecarSetName":"mesh","sidecarList":["proxy"]}}'}
    spec:
      imagePullSecrets: [{name: a}]
      containers:
        - name: app
          image: "app:2" # pinned
          volumeMounts:
            - {name: data, mountPath: /other}
      volumes:
        - name: data
          secret:
            secretName: s
          # scratch space
      tolerations:
        - operator: Exists
      initContainers:
        - name: proxy
          image: proxy:1
          env:
            - name: IS_INJECTED
              value: "true"
          restartPolicy: Always
        # Starts first.
        - name: helper
          image: 'helper:1'
          restartPolicy: Always

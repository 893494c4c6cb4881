apiVersion: apps/v1
kind: ControllerRevision
metadata:
  name: mesh-ffb6bf4cf
  labels:
    kruise.io/sidecarset-name: mesh
    apps.kruise.io/sidecarset-custom-version: v1
  annotations:
    kruise.io/sidecarset-hash: 644x7d585784787cb65c4v9fv2bz2965wfvdww4v4dczxv4xcb645zc86746b8cz
    kruise.io/sidecarset-hash-without-image: c444cx79x98wd9cwzcw9c2584b5bzf92wvvfcdb58w5dw8xbbcxw78f44zb44254
revision: 1
data:
  spec:
    containers:
    - name: proxy
      image: proxy:1

apiVersion: apps.kusionstack.io/v1alpha1
kind: PodDecoration
metadata:
  name: agent
  namespace: shop
spec:
  selector:
    matchLabels: {runtime: java}
  template:
    initContainers:
      - name: copy-agent
        image: registry.example.com/platform/java-agent:2.9
        command: [cp, /agent.jar, /agent/]
        volumeMounts: [{name: agent, mountPath: /agent}]
    primaryContainers:
      - targetPolicy: ByName
        name: app
        env: [{name: JAVA_TOOL_OPTIONS, value: "-javaagent:/agent/agent.jar"}]
        volumeMounts: [{name: agent, mountPath: /agent}]
    volumes:
      - {name: agent, emptyDir: {}}

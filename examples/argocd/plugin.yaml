# Mount this at /home/argocd/cmp-server/config/plugin.yaml in a repo-server sidecar that has podgraft and kustomize.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: podgraft
spec:
  generate:
    command: [bash, -c]
    args:
      # Without pipefail, a failed build would look like an application with no resources.
      - set -o pipefail; kustomize build . | podgraft inject --strict -n "$ARGOCD_APP_NAMESPACE"

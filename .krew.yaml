# The release workflow fills in the variables, and attaches the result to the release as podgraft-krew.yaml.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: podgraft
spec:
  version: ${TAG}
  homepage: ${HOMEPAGE}
  shortDescription: Inject sidecars offline and plan their rollout
  description: |
    Applies OpenKruise SidecarSets and KusionStack PodDecorations to manifests without a cluster,
    and says which Pods a change restarts, how, and in which order.
  caveats: |
    For completion, link kubectl_complete-podgraft to kubectl-podgraft in a directory on your PATH.
  platforms:
    - selector:
        matchLabels: {os: linux, arch: amd64}
      uri: ${HOMEPAGE}/releases/download/${TAG}/podgraft-linux-amd64.tar.gz
      sha256: "${SHA256_linux_amd64}"
      bin: podgraft
    - selector:
        matchLabels: {os: linux, arch: arm64}
      uri: ${HOMEPAGE}/releases/download/${TAG}/podgraft-linux-arm64.tar.gz
      sha256: "${SHA256_linux_arm64}"
      bin: podgraft
    - selector:
        matchLabels: {os: darwin, arch: amd64}
      uri: ${HOMEPAGE}/releases/download/${TAG}/podgraft-darwin-amd64.tar.gz
      sha256: "${SHA256_darwin_amd64}"
      bin: podgraft
    - selector:
        matchLabels: {os: darwin, arch: arm64}
      uri: ${HOMEPAGE}/releases/download/${TAG}/podgraft-darwin-arm64.tar.gz
      sha256: "${SHA256_darwin_arm64}"
      bin: podgraft
    - selector:
        matchLabels: {os: windows, arch: amd64}
      uri: ${HOMEPAGE}/releases/download/${TAG}/podgraft-windows-amd64.tar.gz
      sha256: "${SHA256_windows_amd64}"
      bin: podgraft.exe

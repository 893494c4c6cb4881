#!/usr/bin/env bash
# Renders a kustomization at two commits, and prints the plan between the two streams as Markdown.
#
#   plan.sh BASE HEAD DIRECTORY [PLAN FLAG...]
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

render() {
  mkdir "$work/$1"
  git archive "$2" | tar -x -C "$work/$1"
  (cd "$work/$1/$3" && kustomize build . | podgraft inject) >"$work/$1.yaml"
}
render base "$1" "$3"
render head "$2" "$3"

# Both streams are rendered already, so no settings file may add policies to them.
cd "$work"
podgraft plan --from base.yaml head.yaml --model rendered -o markdown "${@:4}"

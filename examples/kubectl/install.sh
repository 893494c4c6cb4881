#!/usr/bin/env sh
# Makes `kubectl podgraft` work, with completion, through two links in DIRECTORY, which must be on the PATH.
#
#   install.sh DIRECTORY
set -eu

podgraft=$(command -v podgraft)
ln -sf "$podgraft" "$1/kubectl-podgraft"
ln -sf "$podgraft" "$1/kubectl_complete-podgraft"

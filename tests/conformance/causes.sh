#!/usr/bin/env bash
# Faults in real rigs that invite a wrong finding each give just their own.
# Usage: causes.sh BIN CORPUS_DIR
set -euo pipefail
truth=$(dirname "$(readlink -f "$0")")/../oracles/check-truth
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
node "$truth/src/causes/known.js" "$1" "$2/spine/4.3" "$work"

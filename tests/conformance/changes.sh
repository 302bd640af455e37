#!/usr/bin/env bash
# On a real skeleton and a real model, `regress` catches and names each planted edit, and passes each harmless one.
# Usage: changes.sh BIN CORPUS_DIR
set -euo pipefail
truth=$(dirname "$(readlink -f "$0")")/../oracles/check-truth
"$truth/change-truth" --bin "$1" "$2"/spine/4.3/spineboy/spineboy-pro.json "$2"/wild/gltf/knight/Knight.glb

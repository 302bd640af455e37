#!/usr/bin/env bash
# `regress` catches and names each planted edit, and passes each harmless one, on five skeletons and three models.
# Usage: changes.sh BIN CORPUS_DIR
set -euo pipefail
truth=$(dirname "$(readlink -f "$0")")/../oracles/check-truth
rigs=("$2"/spine/4.3/{spineboy/spineboy-pro,raptor/raptor-pro,goblins/goblins-pro,tank/tank-pro,cloud-pot/cloud-pot}.json)
rigs+=("$2"/{wild/gltf/knight/Knight,wild/gltf/bee/bee_bot,ual/UAL1_Standard}.glb)
for seed in 1 2 3; do
  "$truth/change-truth" --bin "$1" --seed $seed "${rigs[@]}"
done

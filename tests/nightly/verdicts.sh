#!/usr/bin/env bash
# The gate and the ranking agree with Skia's pictures about which attempts are wrong, on sharp and antialiased frames.
# Usage: verdicts.sh BIN CORPUS_DIR
set -euo pipefail
truth=$(dirname "$(readlink -f "$0")")/../oracles/check-truth
rigs=("$2"/spine/4.3/{spineboy/spineboy-pro,raptor/raptor-pro,speedy/speedy-ess,goblins/goblins-pro,coin/coin-pro}.json)
rigs+=("$2"/spine/4.3/{tank/tank-pro,cloud-pot/cloud-pot}.json)
"$truth/verdict-truth" --bin "$1" --seed 4 "${rigs[@]}"

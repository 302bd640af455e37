#!/usr/bin/env bash
# A spoilt real rig is fitted back, as judged by Skia's pictures.
# Usage: fit.sh BIN CORPUS_DIR
set -euo pipefail
truth=$(dirname "$(readlink -f "$0")")/../oracles/fit-truth/fit-truth
"$truth" --bin "$1" --targets --only keys,setup,bare --animations 1 --max 256 "$2"/loose/speedy/speedy-ess.json

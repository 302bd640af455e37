#!/usr/bin/env bash
# On a real rig, the gate and the ranking agree with Skia's pictures about which attempts are wrong.
# Usage: verdicts.sh BIN CORPUS_DIR
set -euo pipefail
truth=$(dirname "$(readlink -f "$0")")/../oracles/check-truth
"$truth/verdict-truth" --bin "$1" --max 160 "$2"/spine/4.3/spineboy/spineboy-pro.json

#!/bin/bash
# glTF as games ship it: compressed files pose as their plain twins, clips from another file as three.js plays them,
# and the whole folder is drawn and accepted with no settings.
# Usage: gltf-games.sh BIN CORPUS_DIR
set -euo pipefail
bin=$1
games=$2/wild/gltf
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
oracle() { bash "$(dirname "$(readlink -f "$0")")/../oracles/gltf-oracle/gltf-oracle" "$@"; }

# The limits are shares of the model's size. This Draco file has 11 bits a coordinate and 8 a weight; gltfpack keeps 12
# bits of a rotation, whose error adds up along a limb.
oracle twin --bin "$bin" --limit 0.002 "$games/draco/CesiumMan.gltf" "$2"/gltf/CesiumMan/*.glb
oracle twin --bin "$bin" --limit 0.002 "$games/knight/walk-meshopt.glb" "$games/knight/Knight.glb"
oracle conform --bin "$bin" "$games/knight/walk-meshopt.glb" "$games/playbot"
oracle conform --bin "$bin" --clips "$games/playbot/Playbot-run.glb" "$games/playbot/Playbot.glb"

"$bin" render "$games" --fps 1 --max 32 --no-sheets --out "$work/sheets" >/dev/null
"$bin" regress "$games" --fps 1 --max 32 --baseline "$work/baseline" --accept --out "$work/report" | tail -n 1

"$bin" render "$games/knight/Knight.glb" --animation Walking_A --fps 4 --view front,left --out "$work/frames" >/dev/null
"$bin" check "$games/knight/walk-meshopt.glb" --frames "$work/frames" --gate | grep '^gate'

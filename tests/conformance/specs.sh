#!/bin/bash
# The official runtime judges what `build` and `ingest` make: rigc's own specs, ours, and real exports.
# Usage: specs.sh BIN CORPUS_DIR
set -euo pipefail
bin=$(readlink -f "$1")
corpus=$(readlink -f "$2")
tests=$(dirname "$(dirname "$(readlink -f "$0")")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for rig in "$corpus"/rigc/*/rig.json; do
  from=$(dirname "$rig")
  name=$(basename "$from")
  "$bin" build --rig "$rig" --motion "$from/motion.json" --out "$work/built/$name" >"$work/$name.txt"
done
for expected in "$tests"/cli/author/specs/*/expected.json; do
  name=$(basename "$(dirname "$expected")")
  "$bin" build --cuts "$tests/cli/author/specs/cuts.json" --cut "$name" --out "$work/built/$name" >/dev/null 2>&1
done

# The figures that rigc publishes for its cases.
says() { grep -qF -- "$2" "$work/$1" || { echo "FAIL $1 lacks: $2" >&2 && return 1; }; }
says buoy.txt 'pages=3 regions=3 bones=4 slots=3 animations=1 version=4.3.13 regionAttachments=3 meshAttachments=0 physicsConstraints=0 rig=buoy profile=spine'
says look.txt 'bones=30 slots=24'
says look.txt 'head: grid, 189 vertices, 320 triangles'
says look.txt 'z 0..194'
says look.txt 'turn ceiling  yaw +19.32° / -19.32°   pitch +22.92° / -26.94°'
says look.txt 'hair_lock_l: grid, 39 vertices, 48 triangles'
says look.txt 'z 22.086275..63.87451'
says look.txt 'turn ceiling  yaw +17.04° / -45.80°   pitch none'
says built/nod/skeleton.json '"x": -0.000016,'

oracle=$tests/oracles/spine-oracle/spine-oracle
"$oracle" conform --bin "$bin" "$work/built"
node "$tests/conformance/specs/judge.mjs" "$bin" "$corpus" "$work" "$("$oracle" modules)"

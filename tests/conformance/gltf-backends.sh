#!/bin/bash
# The oracle, cpu and gpu back ends draw every animation of every glTF file to the same bytes.
# Usage: gltf-backends.sh BIN CORPUS_DIR [FPS] [MAX_PIXELS] [VIEWS]
set -euo pipefail
bin=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
models=0
frames=0

for model in "$2"/gltf/*/*.gl{b,tf} "$2"/ual/*.glb "$2"/wild/gltf/{bee,playbot}/*.glb; do
  [[ -f $model ]] || continue
  for backend in oracle cpu gpu; do
    "$bin" render "$model" --backend $backend --out "$work/$backend" \
      --fps "${3:-1}" --max "${4:-96}" --view "${5:-30:15}" >/dev/null
  done
  for backend in cpu gpu; do
    diff -rq -x frames.json "$work/oracle" "$work/$backend" || { echo "FAIL $model on $backend" >&2; exit 1; }
  done
  models=$((models + 1))
  frames=$((frames + $(find "$work/oracle" -name 'f*.png' | wc -l)))
done

echo "gltf-backends: $frames frames of $models models are equal on three back ends"
((frames > 0))

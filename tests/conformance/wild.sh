#!/bin/bash
# Games' own folders are drawn and accepted with no settings, and every rig in them is in the results.
# Usage: wild.sh BIN CORPUS_DIR
set -euo pipefail
bin=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for project in wild/libgdx/assets wild/godot wild/defold loose; do
  folder=$2/$project
  out=$work/$project
  "$bin" render "$folder" --all --fps 1 --max 32 --no-sheets --out "$out/sheets" >/dev/null
  "$bin" regress "$folder" --fps 1 --max 32 --max-skins 2 --baseline "$out/baseline" --accept --out "$out/report" >/dev/null
  count=0
  # The rigs are counted by their content, and not by rigfarm.
  while IFS= read -r rig; do
    grep -qF "\"$rig" "$out/sheets/index.html" || { echo "FAIL render left out $project/$rig" >&2 && exit 1; }
    grep -qF "\"$rig" "$out/report/results.jsonl" || { echo "FAIL regress left out $project/$rig" >&2 && exit 1; }
    count=$((count + 1))
  done < <(cd "$folder" && { grep -rlE '"spine" *: *"[34]\.' . && find . -name '*.skel'; } | cut -c 3-)
  ((count > 0))
  echo "$project: $count rig(s) drawn and accepted"
done

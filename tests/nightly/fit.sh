#!/usr/bin/env bash
# fit meets its targets on real rigs, with a seed that nothing was tuned on, and mends the ladder's flawed attempts.
# Usage: fit.sh BIN CORPUS_DIR
set -euo pipefail
tests=$(dirname "$(readlink -f "$0")")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
truth=("$tests/oracles/fit-truth/fit-truth" --bin "$1" --seed 52 --targets)

status=0
"${truth[@]}" "$2"/loose/{speedy/speedy-ess,spineboy/spineboy-ess}.json || status=1
"${truth[@]}" --only keys,setup --animations 2 "$2"/spine/4.3/{raptor/raptor-pro,spineboy/spineboy-pro}.json || status=1

"$1" ladder --export "$work/tasks"
for flawed in "$tests"/../reference/*/flawed/rig.json; do
  rung=$(basename "${flawed%/flawed/rig.json}")
  "$1" fit "$(dirname "$flawed")" --frames "$work/tasks/$rung/frames" --out "$work/$rung" || status=1
done
exit $status

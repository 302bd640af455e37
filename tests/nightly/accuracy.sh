#!/usr/bin/env bash
# Drift meets every target, the first finding names a planted fault, and making a report's edits mends the rig, on seeds
# that nothing was tuned on.
# Usage: accuracy.sh BIN CORPUS_DIR
set -euo pipefail
tests=$(dirname "$(readlink -f "$0")")/..
truth=$tests/oracles/check-truth
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

rigs=("$2"/spine/4.3/{spineboy/spineboy-pro,raptor/raptor-pro,goblins/goblins-pro,mix-and-match/mix-and-match-pro}.json)
rigs+=("$2"/spine/4.3/{speedy/speedy-ess,windmill/windmill-ess,cloud-pot/cloud-pot,vine/vine-pro}.json)
for seed in 18 19 20; do
  "$truth/check-truth" --bin "$1" --seed $seed --json "$work/$seed.json" "${rigs[@]}" >"$work/$seed.log" 2>&1 ||
    { cat "$work/$seed.log" && exit 1; }
done
status=0
node "$truth/src/pool.js" "$work"/*.json || status=1
"$truth/edit-truth" --bin "$1" --seed 21 --least 0.95 "${rigs[@]:0:6}" || status=1
node "$truth/src/causes/ladder.js" "$1" "$tests/../reference" "$work/ladder" || status=1

# These bring blend modes and clips, which the drift benchmark leaves out.
rigs+=("$2"/spine/4.3/{tank/tank-pro,coin/coin-pro,celestial-circus/celestial-circus-pro}.json)
"$truth/cause-truth" --bin "$1" --seed 49 --least 0.95 "${rigs[@]}" || status=1
"$truth/mend-truth" --bin "$1" --seed 7 --most-left 0.2 "${rigs[@]}" || status=1
exit $status

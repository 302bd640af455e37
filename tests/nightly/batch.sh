#!/bin/bash
# 10,000 candidates come back in their known order, in flat memory, and in the same bytes however the run is made.
# Usage: batch.sh BIN
set -euo pipefail
bin=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
if [[ ! -x /usr/bin/time ]] || ! compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null; then
  sudo=$([[ $EUID == 0 ]] || echo sudo)
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends time mesa-vulkan-drivers libvulkan1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "FAIL $1" >&2
  exit 1
}

# Ranks a folder's candidates, checks the order, and prints the peak memory in KiB.
rank() {
  cd "$work/$1"
  /usr/bin/time -f %M -o peak "$bin" batch tries --frames frames --out out --backend cpu >/dev/null
  grep -o 'tries/[^"]*' out/results.jsonl | cmp -s - expected || fail "$1 candidates are not in their known order"
  cat peak
}

for count in 1000 10000; do "$here/farm/ranked.sh" "$bin" "$work/$count" "$count" 16; done
for run in fresh resumed; do
  few=$(rank 1000)
  many=$(rank 10000)
  growth=$(((many - few) * 1024 / 9000))
  echo "$run: peak memory is $few KiB for 1,000 candidates and $many KiB for 10,000, or $growth bytes a candidate"
  ((growth < 1000)) || fail "memory grows by 1 KB a candidate or more"
done

cd "$work/10000"
batch=("$bin" batch tries --frames frames)
same() {
  cmp out/results.jsonl "$1/results.jsonl" || fail "$1 gives other results"
  echo "$1: the same bytes"
}

for backend in oracle gpu; do
  "${batch[@]}" --out "$backend" --backend "$backend" >/dev/null
  same "$backend"
done
"${batch[@]}" --out one-thread --threads 1 >/dev/null
same one-thread
for index in {1..7}; do "${batch[@]}" --out "shards/$index" --shard "$index/7" >/dev/null; done
"$bin" merge shards/* --out merged >/dev/null
same merged

"${batch[@]}" --out killed --backend oracle --threads 1 >/dev/null &
victim=$!
journal=killed/.rigfarm-resume/1-of-1/journal
until [[ -f $journal && $(wc -l <"$journal") -gt 1000 ]]; do
  kill -0 "$victim"
  sleep 0.01
done
kill -KILL "$victim"
wait "$victim" 2>/dev/null || true
[[ ! -e killed/results.jsonl ]] || fail "the run ended before it was killed"
"${batch[@]}" --out killed >/dev/null
grep -Eq '"reused": [0-9]{4}$' killed/summary.json || fail "the killed run's work was not taken up"
same killed

#!/bin/bash
# A card that skips work, is lost, hangs or runs out of memory never changes a result. `gpu` and `raster` exit 3 and
# keep nothing wrong; `auto` finishes on the CPU with the same bytes, and says so.
# Usage: card.sh BIN [IGNORED] [POINTS]
# With POINTS, every job meets every failure at up to that many points of its run.
set -euo pipefail
bin=$(realpath "$1")
points=${3:-}
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
mock=$root/tests/oracles/mock-card/mock-card
work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAIL $1" >&2
  exit 1
}

# Three rigs that differ, and reference frames of the first.
for rig in answer faithful flawed; do
  specs=$root/reference/1-chick/$rig
  "$bin" build --rig "$specs/rig.json" --motion "$specs/motion.json" --copy-images --out "rigs/$rig" >/dev/null
done
"$bin" render rigs/answer --fps 5 --max 48 --no-sheets --out frames >/dev/null
"$bin" regress rigs --fps 5 --max 48 --baseline baseline --accept --out report >/dev/null
cp -r rigs changed
cp rigs/flawed/skeleton.json changed/answer/

# Sets `command` to a job that writes only in the current folder.
job() {
  local small=(--fps 5 --max 48)
  case $1 in
  batch | auto-batch | auto-two-cards) command=(batch ../rigs --frames ../frames --out out) ;;
  check) command=(check ../rigs/flawed --frames ../frames --json report.json --out out) ;;
  render | raster | auto-render) command=(render ../rigs/answer "${small[@]}" --out out) ;;
  regress) command=(regress ../changed "${small[@]}" --baseline ../baseline --out out) ;;
  accept) command=(regress ../rigs "${small[@]}" --baseline baseline --accept --out out) ;;
  esac
}

# run FOLDER JOB BACKEND [SETTING=N]: runs a job on the mock card. Its status and stderr are kept beside the folder.
run() {
  local status=0 cards=1 command
  [[ $2 != auto-two-cards ]] || cards=2
  job "$2"
  mkdir -p "$1"
  # Even in so short a job, `auto` gives work to the cards that Slurm has allotted.
  (cd "$1" && env MOCK_CARDS=$cards SLURM_JOB_ID=1 SLURM_JOB_GPUS=0,1 "${@:4}" timeout 300 "$mock" "$bin" "${command[@]}" --backend "$3" --threads 2) \
    >/dev/null 2>"$1.log" || status=$?
  echo $status >"$1.status"
}

backend_of() {
  case $1 in
  auto-*) echo auto ;;
  raster) echo raster ;;
  *) echo gpu ;;
  esac
}

# A hash of each file in a folder, less what may vary between runs.
digests() {
  node - "$1" <<'JS'
const fs = require("fs"), path = require("path"), crypto = require("crypto");
const walk = (name) => {
  const file = path.join(process.argv[2], name);
  if (/^\.(rigfarm|accepting)/.test(path.basename(name))) return;
  if (fs.statSync(file).isDirectory()) return fs.readdirSync(file).sort().forEach((one) => walk(path.join(name, one)));
  let bytes = fs.readFileSync(file);
  if (name.endsWith(".json")) bytes = JSON.stringify({ ...JSON.parse(bytes), run: null });
  console.log(name, crypto.createHash("sha1").update(bytes).digest("hex"));
};
walk("");
JS
}

# require_right FOLDER JOB: the run ended as the job does with no card, and wrote the same.
require_right() {
  cmp -s "$1.status" "$2.right.status" || fail "$1 exited $(<"$1.status"): $(<"$1.log")"
  digests "$1" | diff "$2.digests" - >&2 || fail "$1 wrote other bytes"
}

# Runs a job with no card, and then on a sound one, which also counts its submissions and waits.
prepare() {
  local plain=cpu
  [[ $1 != raster ]] || plain=raster
  run "$1.right" "$1" $plain
  (($(<"$1.right.status") < 2)) || fail "$1 does not work: $(<"$1.right.log")"
  if [[ -e $1.right/out/results.csv ]]; then
    (($(grep -c ,ok, "$1.right/out/results.csv") == 3)) || fail "$1 did not score its three rigs"
  fi
  digests "$1.right" >"$1.digests"
  run "$1.sound" "$1" "$(backend_of "$1")"
  require_right "$1.sound" "$1"
  ! grep 'the GPU' "$1.sound.log" >&2 || fail "$1: a sound card was taken for a failing one"
  (($(count "$1" DROP) > 0)) || fail "$1 did not use the card"
}

# count JOB FAILURE [RUN]: at how many points of a run, by default the sound one, the failure can strike.
count() {
  local -A counters=([DROP]=submits [SKIP]=commandBuffers [LOSE]=waits [HANG]=waits [OOM]=allocations)
  grep -Eo "\"${counters[$2]}\":[0-9]+" "${3:-$1.sound}.log" | cut -d : -f 2
}

# try JOB FAILURE N
try() {
  local name=$1-$2-$3 backend
  backend=$(backend_of "$1")
  run "$name" "$1" "$backend" "MOCK_$2=$3"
  ! grep -A 1 panicked "$name.log" >&2 || fail "$name panicked"
  if [[ $backend != auto && $(<"$name.status") == 3 ]]; then
    require_stopped "$name" "$1"
  else
    require_right "$name" "$1"
    require_told "$name" "$1" "$2" "$3"
  fi
  echo "$name" >>passed
}

# require_stopped FOLDER JOB: the card was named, nothing was published, and what was kept does not spoil a rerun.
require_stopped() {
  grep -Eq '^error\[(device-failed|no-adapter)\]: .*GPU' "$1.log" || fail "$1 does not name the card: $(<"$1.log")"
  digests "$1" >"$1.left"
  # A stopped --accept leaves whole takes that the baseline does not list yet, as a kill does.
  ! grep -v '^baseline/frames/' "$1.left" >&2 || fail "$1 stopped, but published files"
  ! grep -vxFf "$2.digests" "$1.left" >&2 || fail "$1 left wrong files"
  if [[ $2 == batch || $2 == accept ]]; then
    run "$1" "$2" cpu
    require_right "$1" "$2"
  fi
}

# require_told FOLDER JOB FAILURE N: a run that finished either warned of the card, or never met the failure.
require_told() {
  if grep -q '^warning: the GPU .* failed' "$1.log"; then
    [[ $2 != auto-batch ]] || ! grep -q '"gpu: .*cores)' "$1/out/summary.json" || fail "$1 reports that the card did the work"
    return
  fi
  # Some command buffers hold only barriers, and how much goes in one submission depends on timing.
  [[ $3 == SKIP || $3 == OOM ]] || (($4 > $(count "$2" "$3" "$1"))) || fail "$1 did not notice the failure"
}

# sweep JOB FAILURE POINTS: evenly over the run, from its first point to its last.
sweep() {
  local last point tries
  last=$(count "$1" "$2")
  tries=$(($3 < last ? $3 : last))
  for ((point = 0; point < tries; point++)); do
    try "$1" "$2" $((1 + point * (last - 1) / (tries > 1 ? tries - 1 : 1)))
  done
}

late() { try "$1" "$2" "$(count "$1" "$2")"; }

started=()
beside() {
  "$@" &
  started+=($!)
}

# Hangs only sleep, so they run beside all else.
for name in batch auto-batch raster; do prepare $name; done
beside try batch HANG 1
beside try raster HANG 1
beside try auto-batch HANG 1
beside try auto-batch HANG 3
# After its last answer, while the queue closes.
beside try batch HANG $(($(count batch HANG) + 1))

for name in accept render check regress auto-render auto-two-cards; do prepare $name; done
if [[ $points ]]; then
  for name in batch accept render check regress raster auto-batch auto-render auto-two-cards; do
    beside late $name HANG
    for failure in DROP SKIP LOSE OOM; do sweep $name $failure "$points"; done
  done
else
  sweep batch DROP 5
  sweep batch SKIP 4
  try batch LOSE 2
  try batch OOM 1
  try accept DROP 3
  late render DROP
  try check DROP $(($(count check DROP) / 2))
  late regress LOSE
  late raster DROP
  late raster OOM
  sweep auto-batch DROP 2
  try auto-batch LOSE 3
  late auto-render DROP
  try auto-two-cards DROP 3
  late auto-two-cards DROP
fi
for process in "${started[@]}"; do wait "$process"; done
echo "card: $(wc -l <passed) failures of a card gave the right bytes or exit 3"

#!/usr/bin/env bash
# What goes to a card and what comes back, by the mock card's counts, and which cards are opened.
# Usage: card-traffic.sh BIN
set -euo pipefail
bin=$(realpath "$1")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
mock=$root/tests/oracles/mock-card/mock-card
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# on_card [SETTING=N]... -- ARGUMENT...
on_card() {
  local settings=()
  while [[ $1 != -- ]]; do settings+=("$1") && shift; done
  rm -rf out
  env "${settings[@]}" "$mock" "$bin" "${@:2}" --out out >/dev/null 2>log
}
count() { grep -Eo "\"$1\":[0-9]+" log | cut -d : -f 2; }
require() { (($1)) || { echo "FAIL $2: $(<log)" >&2 && exit 1; }; }

specs=$root/reference/fox/answer
"$bin" build --rig "$specs/rig.json" --motion "$specs/motion.json" --copy-images --out one >/dev/null
"$bin" render one --max 64 --no-sheets --out frames >/dev/null
frames=$(find frames -name 'f*.png' | wc -l)
cp -r one many
for ((rig = 1; rig < 41; rig++)); do { cat one/skeleton.json && printf '%*s' $rig ''; } >"many/$rig.json"; done

on_card -- batch one --frames frames --backend gpu
up=$(count up)
on_card -- batch many --frames frames --backend gpu --threads 2
# The fox's meshes alone are over 20 kB, which would be 400 bytes for each of its frames.
require "($(count up) - $up) / (40 * $frames) < 1800" "a frame sends more than its matrices"
require "$(count submits) <= 12" "candidates do not share submissions"

"$bin" regress one --max 128 --baseline baseline --accept --out accepted >/dev/null
on_card -- regress one --max 128 --baseline baseline --redraw --backend gpu
require "$(count down) < 100 * $frames" "pictures come back to be hashed"

cp -r one turned
node -p 'const fox = JSON.parse(fs.readFileSync(0));
  fox.bones.find((bone) => bone.name == "head").rotation += 12;
  JSON.stringify(fox)' <one/skeleton.json >turned/skeleton.json
"$bin" render one --animation walk --max 128 --no-sheets --out walk >/dev/null
for threads in 1 16; do
  # Without --out, whose pictures would have to come back.
  "$mock" "$bin" check turned --frames walk --backend gpu --threads $threads >/dev/null 2>log
  require "$(count submits) <= 200" "a check of one fault takes many narrow steps"
  # One map of its errors is over 30 kB, and it has 13 frames.
  require "$(count down) < 300000" "a check reads back more than sums"
done

cp -r one repainted
node -p 'const fox = JSON.parse(fs.readFileSync(0));
  fox.skins[0].attachments.satchel.satchel.path = "letter";
  JSON.stringify(fox)' <one/skeleton.json >repainted/skeleton.json
"$mock" "$bin" check repainted --frames walk --backend gpu >/dev/null 2>log
require "$(count submits) <= 200" "a slot with other art is searched for round after round"

# These keys fall on frames, where a delay's rounding decides on which side of them a frame is posed.
blinking() {
  mkdir "$2" && cp -r one/. "$2"
  node -p 'const fox = JSON.parse(fs.readFileSync(0));
    const late = (keys) => keys.map((key) => ({ ...key, time: key.time + Number(process.argv[1]) }));
    const rotate = [...late([{ time: 0 }, { time: 0.4, value: 70 }, { time: 0.8 }]), { time: 1 }];
    const attachment = late([{ time: 0.1666666 }, { time: 0.3333334, name: "satchel" }, { time: 0.6666668 }]);
    fox.animations.walk = { bones: { "arm-far": { rotate } }, slots: { satchel: { attachment } } };
    JSON.stringify({ ...fox, constraints: [] })' "$1" <one/skeleton.json >"$2/skeleton.json"
}
blinking 0 timely
blinking 0.12 late
"$bin" render timely --animation walk --max 128 --no-sheets --out blinks >/dev/null
"$mock" "$bin" check late --frames blinks --backend gpu >/dev/null 2>log
require "$(count submits) <= 60" "a late animation is searched for further faults"

on_card MOCK_CARDS=2 -- batch one --frames frames
require "$(count devices || echo 0) == 0" "auto starts a card for a short job"
on_card MOCK_CARDS=2 SLURM_JOB_ID=1 SLURM_JOB_GPUS=1 -- batch many --frames frames --threads 2
require "$(count devices) == 1" "a job opens a card that it was not allotted"
require "$(grep -Ec '"gpu: .*, [1-9][0-9]* frames' out/summary.json) == 1" "the allotted card does nothing"
echo "card-traffic: all counts hold"

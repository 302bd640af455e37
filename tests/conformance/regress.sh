#!/bin/bash
# On real exports, a baseline accepted on the CPU passes on the GPU, a kill or a full disk while accepting loses
# nothing, and six kinds of change are each reported as what they are.
# Usage: regress.sh BIN CORPUS_DIR
set -euo pipefail
bin=$(realpath "$1")
corpus=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$corpus/spine/4.3" "$work/assets"
cd "$work"
chmod -R u+w assets
# Each binary export would draw its JSON twin's frames again.
printf 'max-skins = 3\nfps = 4\nexclude = "*.skel"\n' >assets/rigfarm.toml
regress=("$bin" regress assets --baseline baseline --out out)

fail() {
  echo "FAIL $1" >&2
  exit 1
}

# Runs a statement on a skeleton, which it knows as `rig`.
edit() {
  node -e 'const fs = require("fs"), file = process.argv[1], rig = JSON.parse(fs.readFileSync(file, "utf8"));
    const named = (list, name) => list.find((one) => one.name === name);
    '"$2"'; fs.writeFileSync(file, JSON.stringify(rig))' "assets/$1"
}

# Asserts that some result starts with this name, and has this status and message.
expect() {
  grep -F "\"name\":\"$1" out/results.jsonl | grep -F "\"status\":\"$2\"" | grep -E "\"message\":\"$3" >/dev/null ||
    fail "$1 is not $2 with: $3"$'\n'"$(grep -F "\"name\":\"$1" out/results.jsonl | cut -c 1-400)"
}

"${regress[@]}" --backend cpu --accept | tail -2
"${regress[@]}" --backend gpu --redraw | tail -2

scale=$(node -p 'const { rigs } = JSON.parse(fs.readFileSync("baseline/baseline.json"));
  const [, , width, height] = rigs.find(({ rig }) => rig === "spineboy/spineboy-pro.json").entries[0].drawn.box;
  256 / Math.max(width, height)')
edit spineboy/spineboy-pro.json "rig.skins[0].attachments.gun.gun.x += 1 / $scale"
edit raptor/raptor-pro.json 'named(rig.slots, "raptor-body").color = "f5f5f5ff"'
edit tank/tank-pro.json 'delete rig.animations.shoot'
cp -r assets/coin assets/medal
# A page of the same size, in one translucent grey.
node - assets/vine/vine.png <<'EOF'
const fs = require("fs"), zlib = require("zlib"), file = process.argv[2], png = fs.readFileSync(file);
const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
const rows = Buffer.alloc(height * (1 + 4 * width), 200);
for (let y = 0; y < height; y++) rows[y * (1 + 4 * width)] = 0;
const chunk = (kind, data) => {
  const body = Buffer.concat([Buffer.from(kind), data]), length = Buffer.alloc(4), zipped = zlib.gzipSync(body);
  length.writeUInt32BE(data.length);
  // A gzip stream ends with the same CRC-32, in the other byte order.
  return Buffer.concat([length, body, zipped.subarray(-8, -4).reverse()]);
};
const header = Buffer.concat([png.subarray(16, 24), Buffer.from([8, 6, 0, 0, 0])]);
const chunks = [chunk("IHDR", header), chunk("IDAT", zlib.deflateSync(rows)), chunk("IEND", Buffer.alloc(0))];
fs.writeFileSync(file, Buffer.concat([png.subarray(0, 8), ...chunks]));
EOF

cp baseline/baseline.json before.json
stored=$(find baseline/files -type f | wc -l)
"${regress[@]}" --backend oracle --threads 1 --accept >/dev/null &
victim=$!
until (($(find baseline/files -type f | wc -l) > stored)); do
  kill -0 "$victim"
  sleep 0.01
done
kill -KILL "$victim"
wait "$victim" 2>/dev/null || true
cmp before.json baseline/baseline.json || fail "a kill while accepting changed the baseline"

status=0
"${regress[@]}" --backend cpu || status=$?
((status == 1)) || fail "a run with changes exited $status"
expect spineboy/spineboy-pro.json:default:idle changed '.*; slot ."gun." moved by up to (0\.9[5-9]|1\.0[0-5]) px'
expect raptor/raptor-pro.json:default:walk changed '.*; the tint of slot ."raptor-body." changed \('
expect vine/vine-pro.json:default:grow changed '.*; page ."vine.png." changed under slot ."vine." \('
expect tank/tank-pro.json:default:shoot missing 'the animation is gone'
expect medal/coin-pro.json new 'the rig is new'
others=$(grep -v '"status":"unchanged"' out/results.jsonl | grep -Ev '"name":"(spineboy|raptor|vine|medal)/|:shoot@' || true)
[[ -z $others ]] || fail "rigs that were not touched are reported: $others"

# A limit on the size of a file stands in for a full disk.
status=0
(trap '' XFSZ && ulimit -f 16 && "${regress[@]}" --backend cpu --accept >/dev/null 2>&1) || status=$?
((status == 3)) || fail "an accept on a full disk exited $status"
cmp before.json baseline/baseline.json || fail "a full disk changed the baseline"

"${regress[@]}" --backend cpu --accept --prune | tail -2
"${regress[@]}" --backend cpu --redraw | tail -2

# A real commit, which added hit boxes to 47 animations and changed no pixel.
history=$corpus/wild/libgdx/history
status=0
"$bin" regress "$history/after" --baseline "$history/before" --max-skins 0 --out out >/dev/null || status=$?
boxed=$(grep -F '"status":"changed"' out/results.jsonl | grep -vF '"animation":null,"status"' | grep -Ec 'hitbox|hurtbox|bbox')
((status == 1 && boxed == 47)) || fail "the commit exited $status, and $boxed animations name the boxes"

#!/usr/bin/env bash
# `pip install bench/python`, and its wheel alone, each give a module that works on a real rig away from the checkout.
# The wheel's command passes the ladder with no Rust on the PATH.
# Usage: python.sh BIN CORPUS_DIR
set -euo pipefail
rig=$(realpath "$2")/loose/speedy/speedy-ess.json
package=$(dirname "$(readlink -f "$0")")/../../bench/python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
quietly=(--quiet --disable-pip-version-check)

for name in source wheel; do python3 -m venv "$name"; done
source/bin/pip install "${quietly[@]}" "$package"
source/bin/pip wheel "${quietly[@]}" --no-deps "$package"
wheel/bin/pip install "${quietly[@]}" ./rigfarm-*-abi3-*.whl

for name in source wheel; do
  PATH=$work/$name/bin python -I - "$rig" "frames-$name" <<'PYTHON'
import sys

import rigfarm

path, frames = sys.argv[1:]
rig = rigfarm.open(path)
rig.save_frames(frames, "run")
reference = rigfarm.Reference(frames)
assert reference.score(path).score == 0
assert [row.score for row in reference.score_many([path, "missing"])] == [0, None]
assert reference.check(path).findings == []
assert reference.fit(path).passed
assert rig.render("run").shape[3] == 4
PYTHON
  echo "python: the module from the $name works"
done
PATH=$work/wheel/bin rigfarm ladder --out ladder | tail -1

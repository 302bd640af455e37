#!/usr/bin/env bash
# The Bevy plugin passes clippy and its tests, and draws real rigs on lavapipe as rigfarm does. Its viewer opens a window.
# Usage: bevy.sh BIN CORPUS_DIR
set -euo pipefail
RIGFARM=$(realpath "$1")
RIGFARM_CORPUS=$(realpath "$2")
export RIGFARM RIGFARM_CORPUS
cd "$(dirname "$(readlink -f "$0")")/../.."
# shellcheck source=.ci/packages.sh
source .ci/packages.sh
command -v xvfb-run >/dev/null || install_packages xvfb xauth libxcursor1 libxi6 libxkbcommon-x11-0

cd compiler/bevy
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/bevy
cargo clippy --locked --all-targets -- -D warnings
cargo test --locked --doc
cargo test --locked --lib --tests -- --include-ignored --nocapture

# It runs until it is stopped, and `timeout` then exits 124.
cargo build --locked --example viewer
rigs=("$RIGFARM_CORPUS"/spine/4.3/{spineboy/spineboy-pro.json,raptor/raptor-pro.skel})
log=$(xvfb-run -a timeout 10 "$CARGO_TARGET_DIR/debug/examples/viewer" "${rigs[@]}" 2>&1) || status=$?
if [[ ${status:-0} != 124 || $log == *ERROR* || $log != *"Creating new window"* ]]; then
  echo "FAIL the viewer exited ${status:-0}: $log" >&2
  exit 1
fi

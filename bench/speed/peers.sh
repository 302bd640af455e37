#!/bin/sh
# Runs rigfarm beside its peers on the same work, and prints each ratio with its target. It takes about 12 minutes, on a
# machine that is doing nothing else. Needs node 20, npm, and lavapipe (Debian: mesa-vulkan-drivers).
#
#   bench/speed/peers.sh SKELETON... [--only peer,raster,gpu,threads,odiff,scale,render,host]
#
# The first skeleton is the one that the rows about a single rig use.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rigfarm-odiff
built=${CARGO_TARGET_DIR:-$root/target}/release

[ -d "$cache/node_modules/odiff-bin" ] || npm install --silent --no-audit --prefix "$cache" odiff-bin@4.5.0
# The native program, so that the time of its node launcher is not counted against it.
odiff=$(find "$cache/node_modules/@odiff" -type f -name odiff | head -n 1)
cargo build --quiet --release --manifest-path "$root/Cargo.toml" -p rigfarm -p rigfarm-speed --bins
exec "$built/peers" --rigfarm "$built/rigfarm" --spine-oracle "$root/tests/oracles/spine-oracle/spine-oracle" \
    --odiff "$odiff" "$@"

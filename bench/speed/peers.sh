#!/bin/sh
# Runs rigfarm beside its peers on the same work, and prints each ratio with its target. It takes about an hour, most of it for `card`,
# on a machine that is doing nothing else. Needs node 20, npm, Python, and from Debian mesa-vulkan-drivers, libvulkan-dev, libegl1,
# libgl1 and libfontconfig1.
#
#   bench/speed/peers.sh SKELETON... [--only peer,raster,gpu,threads,odiff,scale,render,host,auto,card,hardware]
#
# The first skeleton is the one that the rows about a single rig use.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rigfarm-peers
built=${CARGO_TARGET_DIR:-$root/target}/release

[ -d "$cache/node_modules/odiff-bin" ] || npm install --silent --no-audit --prefix "$cache" odiff-bin@4.5.0
# The native program, so that the time of its node launcher is not counted against it.
odiff=$(find "$cache/node_modules/@odiff" -type f -name odiff | head -n 1)
"$cache/python/bin/python" -c 'import skia' 2>/dev/null ||
    { python3 -m venv "$cache/python" && "$cache/python/bin/pip" install -q skia-python; }
cargo build --quiet --release --manifest-path "$root/Cargo.toml" -p rigfarm -p rigfarm-speed --bins
exec "$built/peers" --rigfarm "$built/rigfarm" --checkout "$root" --python "$cache/python/bin/python" --odiff "$odiff" "$@"

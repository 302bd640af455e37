#!/usr/bin/env bash
# The NEON path gives the oracle's bits under qemu, and the whole program type-checks for Windows.
# The standard libraries for those come from rustup, or else with a compiler from micromamba.
# Usage: other-systems.sh
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
# shellcheck source=.ci/packages.sh
source .ci/packages.sh
arm=aarch64-unknown-linux-gnu
windows=x86_64-pc-windows-msvc
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rigfarm-ci
export CARGO_TARGET_DIR=$cache/other-systems

{ command -v qemu-aarch64 && command -v aarch64-linux-gnu-gcc; } >/dev/null ||
  install_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
if ! rustup target add $arm $windows 2>/dev/null; then
  version=1.94
  [[ -d $cache/rust ]] ||
    micromamba create -qy -p "$cache/rust" -c conda-forge rust=$version rust-std-$arm=$version rust-std-$windows=$version
  PATH=$cache/rust/bin:$PATH
fi

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
cargo test --locked -p rigfarm-render --no-default-features --target $arm --test exactness -- --skip gpu::
# BLAKE3's assembly would need Microsoft's tools.
cargo check --locked --target $windows --features blake3/pure -p rigfarm -p rigfarm-render

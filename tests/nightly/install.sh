#!/usr/bin/env bash
# `cargo install --locked --git`, and the archives of `cargo package --workspace`, each give a binary that passes the
# ladder away from the checkout. Both are made from the last commit, in the development profile and one build folder.
# Usage: install.sh
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target}
git clone --quiet "$(dirname "$(readlink -f "$0")")/../.." "$work/clone"
git -C "$work/clone" switch --quiet --force-create installed

# Runs the binary that was installed under this name, in an empty folder.
climbs() {
  mkdir "$work/away-$1"
  (cd "$work/away-$1" && "$work/$1/bin/rigfarm" ladder --out out | tail -3 && [[ -s out/index.html ]])
  echo "install: the binary from $1 passes the ladder"
}

cd "$work"
cargo install --quiet --locked --debug --git "file://$work/clone" --branch installed --root "$work/git" rigfarm
(cd clone && cargo package --quiet --locked --workspace --exclude rigfarm-python --exclude rigfarm-speed --no-verify --target-dir "$work/packed")
rm -rf clone
climbs git

# The libraries are in no registry, so the binary's archive is pointed at theirs. An archive has no build profiles for
# its dependencies; these keep the ladder quick.
mkdir -p unpacked/.cargo
printf '[profile.dev.package]\nrigfarm-check.opt-level = 1\n\n[patch.crates-io]\n' >unpacked/.cargo/config.toml
for archive in packed/package/*.crate; do
  (($(wc -c <"$archive") < 10 * 1024 * 1024)) || { echo "FAIL $archive is over a registry's 10 MiB" >&2 && exit 1; }
  tar -xzf "$archive" -C unpacked
  folder=$(basename "$archive" .crate)
  if [[ ${folder%-*} == rigfarm ]]; then
    binary=$folder
  else
    echo "${folder%-*}.path = \"$folder\"" >>unpacked/.cargo/config.toml
  fi
done
(cd "unpacked/$binary" && cargo build --quiet)
install -D "$CARGO_TARGET_DIR/debug/rigfarm" package/bin/rigfarm
rm -rf unpacked
climbs package

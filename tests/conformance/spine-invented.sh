#!/usr/bin/env bash
# usage: spine-invented.sh BIN
# What real exports leave out (binary sliders and sequences, odd combinations of constraints) matches the official runtimes.
set -euo pipefail
tests=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/..
oracle=$tests/oracles/spine-oracle/spine-oracle
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$oracle" invent "$work" --count 15
"$oracle" conform --bin "$1" "$work"
"$oracle" conform --bin "$1" --only .skel "$tests/synthetic"

#!/usr/bin/env bash
# The Python module gives the command's figures, and its stubs fit it. The module is the library that lies beside BIN,
# from `cargo build --workspace --features rigfarm-python/module`.
# Usage: python.sh BIN
set -euo pipefail
RIGFARM=$(realpath "$1")
cd "$(dirname "$(readlink -f "$0")")/../.."
# shellcheck source=.ci/python.sh
source .ci/python.sh
PYTHONPATH=$(mktemp -d)
trap 'rm -rf "$PYTHONPATH"' EXIT
export RIGFARM PYTHONPATH PYTHONDONTWRITEBYTECODE=1

cp -r bench/python/rigfarm "$PYTHONPATH"
cp "$(dirname "$RIGFARM")/librigfarm_python.so" "$PYTHONPATH/rigfarm/_native.abi3.so"
"$python_tools/pytest" --quiet bench/python/tests
cd "$PYTHONPATH"
"$python_tools/python" -m mypy.stubtest rigfarm._native

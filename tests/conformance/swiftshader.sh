#!/usr/bin/env bash
# A second shader compiler, the SwiftShader that comes with Chromium, gives the oracle's bits in every kernel.
# Usage: swiftshader.sh BIN
set -euo pipefail
export VK_ICD_FILENAMES=${SWIFTSHADER_ICD:-/usr/lib/chromium/vk_swiftshader_icd.json}
report=$("$1" doctor)
grep -A 1 '^adapter.*SwiftShader' <<<"$report" | grep 'self-test passed' || {
  echo "FAIL SwiftShader was not tested: $report" >&2
  exit 1
}

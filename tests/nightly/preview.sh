#!/usr/bin/env bash
# A preview of a real rig with many skins is of moderate size, and shows each in Chromium.
# Usage: preview.sh BIN CORPUS_DIR
set -euo pipefail
RIGFARM=$(realpath "$1")
MANY_SKINS=$(realpath "$2")/spine/4.3/mix-and-match/mix-and-match-pro.json
export RIGFARM MANY_SKINS
cd "$(dirname "$(readlink -f "$0")")/../.."
# shellcheck source=.ci/packages.sh
source .ci/packages.sh
install_browser_tools
node --test --test-reporter=spec tests/browser/many-skins.test.js

#!/usr/bin/env bash
# Every page loads and plays in Firefox, from a file and from a static server under a subpath.
# Usage: firefox.sh BIN
# FIREFOX names the browser if it is not Debian's.
set -euo pipefail
RIGFARM=$(realpath "$1")
export RIGFARM
cd "$(dirname "$(readlink -f "$0")")/../.."
# shellcheck source=.ci/packages.sh
source .ci/packages.sh
[[ -n ${FIREFOX:-} ]] || command -v firefox-esr >/dev/null || install_packages firefox-esr

install_browser_tools
node --test --test-reporter=spec tests/browser/firefox.test.js

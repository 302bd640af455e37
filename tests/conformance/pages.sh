#!/bin/bash
# The pages' scripts pass eslint and tsc, and the pages work in headless Chromium, from local files.
# Usage: pages.sh BIN
# CHROMIUM names the browser if it is not `chromium` on the PATH.
set -euo pipefail
RIGFARM=$(realpath "$1")
export RIGFARM
cd "$(dirname "$0")/../.."

if [[ -z ${CHROMIUM:-} ]] && ! command -v chromium >/dev/null; then
  if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
    echo "pages: install Chromium, or name it in CHROMIUM" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null
fi

# shellcheck source=.ci/packages.sh
source .ci/packages.sh
install_browser_tools
tools=tests/browser/node_modules

"$tools/.bin/eslint" --config tests/browser/eslint.config.js bench/page tests/browser
"$tools/.bin/tsc" --project tests/browser
node --test --test-reporter=spec tests/browser/pages.test.js

# Sourced by the scripts that need packages.
# shellcheck shell=bash

install_packages() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# What the pages are linted and tested with. Call it from the top of the checkout.
install_browser_tools() {
  [[ tests/browser/node_modules/.package-lock.json -nt tests/browser/package-lock.json ]] ||
    npm ci --prefix tests/browser --prefer-offline --no-audit --no-fund --loglevel=error
}

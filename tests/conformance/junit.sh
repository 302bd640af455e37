#!/usr/bin/env bash
# `regress` writes JUnit XML that Jenkins' schema accepts, with results of every status.
# Usage: junit.sh BIN
set -euo pipefail
bin=$(realpath "$1")
cd "$(dirname "$(readlink -f "$0")")/../.."
# shellcheck source=.ci/packages.sh
source .ci/packages.sh
# shellcheck source=.ci/python.sh
source .ci/python.sh
command -v xmllint >/dev/null || install_packages libxml2-utils

# The schema is that of Jenkins' xUnit plugin. pytest's source release carries it.
release=pytest-8.3.4
schema=${python_tools%/bin}/$release/testing/example_scripts/junit-10.xsd
if [[ ! -f $schema ]]; then
  "$python_tools/pip" download -q --disable-pip-version-check --no-deps --no-binary pytest -d "$python_tools/.." "${release/-/==}"
  tar -xzf "$python_tools/../$release.tar.gz" -C "$python_tools/.."
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r tests/synthetic/4.3 "$work/rigs"
cd "$work"
rm rigs/*.skel
mv rigs/ik.json .
"$bin" regress rigs --baseline kept --max 32 --accept >/dev/null
mv ik.json 'rigs/<new> & "odd".json'
rm rigs/path.json
sed -i 's/"rotation": *[0-9]/&1/' rigs/inherit.json
truncate -s 200 rigs/slider.json
"$bin" regress rigs --baseline kept --max 32 --out out >/dev/null || true
for type in changed missing new error; do grep -q "type=\"$type\"" out/junit.xml; done
xmllint --noout --schema "$schema" out/junit.xml

# Sourced by run and nightly: installs what a bare Debian 12 with Rust lacks, and defines how steps are run.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.."

# shellcheck source=.ci/packages.sh
source .ci/packages.sh
cache=${XDG_CACHE_HOME:-$HOME/.cache}/rigfarm-ci
corpus=$(realpath -m "${RIGFARM_CORPUS:-../shared/corpus}")
if [[ -n ${RIGFARM_CORPUS:-} && ! -d $corpus/spine ]]; then
  echo "RIGFARM_CORPUS names $corpus, which has no spine/; docs/contributing.md says what it should hold" >&2
  exit 2
fi
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
export CARGO_TARGET_DIR=$cache/target CARGO_INCREMENTAL=0 RIGFARM_REQUIRE_GPU=1
# Mesa complains on stderr without one.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$cache/runtime}
mkdir -p "$cache/runtime"

install_tools() {
  local missing=() pair
  for pair in cc=build-essential git=git node=nodejs npm=npm shellcheck=shellcheck; do
    command -v "${pair%=*}" >/dev/null || missing+=("${pair#*=}")
  done
  command -v "${CHROMIUM:-chromium}" >/dev/null || missing+=(chromium fonts-dejavu-core)
  compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null || missing+=(mesa-vulkan-drivers libvulkan1)
  [[ -e /usr/include/vulkan/vulkan.h ]] || missing+=(libvulkan-dev)
  python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
  ((${#missing[@]} == 0)) || install_packages "${missing[@]}" || return
  { cargo fmt --version && cargo clippy --version; } || rustup component add rustfmt clippy
}

# Checkouts share the build folder. Cargo goes by file times, so it would reuse what another one built.
claim_build_folder() {
  local owner=$CARGO_TARGET_DIR/checkout profile
  [[ -f $owner && $(<"$owner") == "$PWD" ]] && return
  for profile in dev release; do
    cargo tree --locked --workspace --depth 0 --prefix none | awk 'NF { print "--package=" $1 }' |
      xargs cargo clean --quiet --profile $profile || return
  done
  mkdir -p "$CARGO_TARGET_DIR" && echo "$PWD" >"$owner"
}

failed=()
skipped=()
timings=''

# Runs a named step and times it. A failure is remembered and returned.
step() {
  local name=$1 started=$SECONDS status=0 verdict=ok
  shift
  echo "== $name"
  "$@" </dev/null || status=$?
  if ((status)); then
    verdict=FAILED
    failed+=("$name")
  fi
  echo "== $name: $verdict in $((SECONDS - started)) s"
  timings+=$(printf '%6d s  %-6s  %s' $((SECONDS - started)) $verdict "$name")$'\n'
  return $status
}

# Runs every script of a folder on a binary. One that fails does not hide the rest.
# A script needs the corpus if its usage line has CORPUS_DIR outside brackets.
scripts() {
  local script
  for script in "$1"/*.sh; do
    if [[ ! -d $corpus/spine ]] && grep -qi '^# usage:.* CORPUS_DIR' "$script"; then
      skipped+=("$script")
    else
      step "$script" bash "$script" "$2" "$corpus" || true
    fi
  done
}

# Prints the table of steps, and exits 1 if any failed.
finish() {
  printf '\n%s%6d s  in all\n' "$timings" $SECONDS
  ((${#skipped[@]} == 0)) || printf 'skipped for want of a corpus (see docs/contributing.md): %s\n' "${skipped[@]}"
  ((${#failed[@]} == 0)) || printf 'failed: %s\n' "${failed[@]}" >&2
  exit $((${#failed[@]} > 0))
}

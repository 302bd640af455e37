#!/usr/bin/env bash
# Vulkan's validation layer, with its checks of synchronisation, finds nothing in any kernel or in `raster`.
# Usage: vulkan.sh BIN
set -euo pipefail
bin=$(realpath "$1")
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
# shellcheck source=.ci/packages.sh
source "$root/.ci/packages.sh"
[[ -e /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ]] || install_packages vulkan-validationlayers
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
export VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT
"$bin" ladder --rung 5 --export tasks >/dev/null
# This rung has a clip, which `raster` draws with the stencil.
rig=$root/reference/5-porthole/flawed
{
  "$bin" doctor
  VK_LOADER_DEBUG=layer "$bin" check "$rig" --frames tasks/5-porthole/frames --backend gpu --timings
  "$bin" regress "$root/reference/5-porthole" --baseline baseline --accept --backend gpu --out report
  "$bin" render "$rig" --backend raster --out plain
  "$bin" render "$rig" --backend raster --msaa --out smooth
} >log 2>&1 || { tail log >&2 && exit 1; }
grep -q 'Insert instance layer.*VK_LAYER_KHRONOS_validation' log || { echo "FAIL the layer did not load" >&2 && exit 1; }
! grep -E 'VUID-|SYNC-|Validation (Error|Warning)' log | cut -c 1-400 | head -n 20 | grep . >&2 || exit 1
echo "vulkan: the validation layer is silent"

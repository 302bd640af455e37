# Sourced by the scripts that lint or test Python. `python_tools` is the bin/ of an environment with what they need.
# shellcheck shell=bash
python_tools=${XDG_CACHE_HOME:-$HOME/.cache}/rigfarm-python/bin
python_packages=('mypy~=1.17' numpy pillow 'pytest>=8' 'ruff~=0.12.0')
if [[ ! -x $python_tools/ruff ]]; then
  python3 -m venv "${python_tools%/bin}"
  "$python_tools/pip" install -q --disable-pip-version-check "${python_packages[@]}"
fi

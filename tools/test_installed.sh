#!/usr/bin/env bash
# Builds the package with colcon in a scratch folder, and runs these tests against what that installs.
set -eo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
workspace=$(mktemp -d)
trap 'rm -rf "$workspace"' EXIT
cd "$workspace"

# A copy, because CMake refuses a Python environment inside the source folder.
mkdir -p src/action_annot
tar -C "$source" --anchored --exclude-from <(sed 's#^#./#' "$source/.dockerignore") -c . | tar -C src/action_annot -x
MAKEFLAGS="-j$(nproc)" colcon build --cmake-args "-DPython3_EXECUTABLE=$(command -v python3)" \
  > build.log 2>&1 || { cat build.log; exit 1; }
source install/setup.bash
python3 -c "import action_annot.msg as ours; assert ours.__file__.startswith('$workspace'), ours.__file__"
action-annot models > /dev/null
python3 -m pytest -c "$source/pyproject.toml" "${@/#/$source/}"

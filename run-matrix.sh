#!/usr/bin/env bash
# Sets everything up, then builds, runs and checks the matrix. Takes the options of `warpcheck run`.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")

for option in "$@"; do
  [[ $option != --offline ]] || export PIP_NO_INDEX=1
done
"$root/scripts/setup.sh"
exec "$root/.venv/bin/warpcheck" run --fetch "$@"

#!/usr/bin/env bash
# The mutation benchmark. Takes the options of `warpcheck run`, and --mutants, --seed and --goal.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..

"$root/scripts/setup.sh"
PYTHONPATH="$root/bench" exec "$root/.venv/bin/python" -m mutation --fetch "$@"

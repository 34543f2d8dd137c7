#!/usr/bin/env bash
# Runs a benchmark. Usage: bench/run.sh speed|mutation [OPTIONS]; each has --help.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..

"$root/scripts/setup.sh" dev
export PATH="$root/.venv/bin:$PATH" PYTHONPATH="$root/bench"
if [[ ${1:-} == mutation ]]; then # it has a program of its own, so it runs the checkout in place
  export WARPCHECK_BUILD=$root/build/mutation PYTHONPATH=$PYTHONPATH:$root/runner
  cmake -S "$root" -B "$WARPCHECK_BUILD" -G Ninja --log-level=WARNING -DWARPCHECK_PYTHON="$root/.venv/bin/python"
  cmake --build "$WARPCHECK_BUILD" --target warpcheck-worker mutation-sweep -- --quiet
fi
exec python -m "${1:?name a benchmark: speed or mutation}" "${@:2}"

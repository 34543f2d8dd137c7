#!/usr/bin/env bash
# Runs a benchmark. Usage: bench/run.sh speed|mutation [OPTIONS]; each has --help.
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..

"$root/scripts/setup.sh" dev
PATH="$root/.venv/bin:$PATH" PYTHONPATH="$root/bench" exec python -m "${1:?name a benchmark: speed or mutation}" "${@:2}"

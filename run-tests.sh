#!/usr/bin/env bash
# Sets everything up, then runs every test and lint, and the quick matrix. Takes the options of ctest, such as -L lint.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")"

scripts/setup.sh dev
export PATH="$PWD/.venv/bin:$PATH"
cmake -B build/developer -G Ninja --log-level=WARNING -DWARPCHECK_DEVELOPER=ON -DWARPCHECK_PYTHON="$PWD/.venv/bin/python"
cmake --build build/developer -- --quiet

# CTest shows a file of Python tests as passed even if some were skipped, so list those, with the reasons.
log=build/developer/Testing/Temporary/LastTest.log
rm -f "$log"
trap 'grep -s ^SKIPPED "$log" || true' EXIT
ctest --test-dir build/developer --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"

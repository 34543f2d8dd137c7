#!/usr/bin/env bash
# Builds the libFuzzer targets with $CC (default: clang) and runs one, after ./run-tests.sh has set the checkout up.
# Usage: tests/fuzz/run.sh ptx|amdgcn|fatbin|printf FOLDER [libFuzzer's options, such as -max_total_time=1200]
# FOLDER keeps the build, the corpora and the findings. The first corpora are cut from what the suite compiles to.
set -euo pipefail
reader=${1:?name a reader: ptx, amdgcn, fatbin or printf}
folder=$(realpath -m "${2:?name a folder for the corpora}")
shift 2
cd "$(dirname "$0")/../.."

python=$PWD/.venv/bin/python
CC=${CC:-clang} cmake -B "$folder/build" --log-level=WARNING -DWARPCHECK_DEVELOPER=ON -DWARPCHECK_LIBFUZZER=ON \
  -DWARPCHECK_PYTHON="$python"
cmake --build "$folder/build" --parallel "$(nproc)" --target fuzzers

if [ ! -d "$folder/corpora" ]; then
  build/developer/warpcheck run --fetch --on cpu --arch sm_90a,gfx90a --keep "$folder/kept"
  "$python" tests/fuzz/make_seeds.py "$folder/kept" "$folder/corpora"
fi

exec "$folder/build/asan/fuzz/fuzz-$reader" "$folder/corpora/$reader" -dict="$folder/corpora/$reader.dict" \
  -artifact_prefix="$folder/$reader-" -max_len=12000 -timeout=20 -malloc_limit_mb=256 "$@"

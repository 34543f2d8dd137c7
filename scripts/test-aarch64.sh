#!/usr/bin/env bash
# Cross-builds the C code for aarch64, and runs its tests under qemu-user. Then a bundle of cases must give the same
# verdicts and digests there as here. Exits with 77, CTest's skip, where the tools are missing.
# Usage: scripts/test-aarch64.sh BUILD-FOLDER [CASES]     the folder of a native build; a pattern, as for --filter
set -euo pipefail
root=$(dirname "$(readlink -f "$0")")/..
native=$(readlink -f "$1")
cross=$native/aarch64
cases=${2:-'^(convert/cast|float/operator|simt/multiply_add)/|^math/libdevice/(j1|erfcinv)f?$|^mma/dense/.*bf16'}

if ! hash aarch64-linux-gnu-gcc qemu-aarch64; then
  echo "SKIPPED aarch64: on Debian, install gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user"
  exit 77
fi
export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu

cmake -S "$root" -B "$cross" -G Ninja --log-level=WARNING --toolchain "$root/cmake/aarch64.cmake" -DWARPCHECK_DEVELOPER=ON
cmake --build "$cross" --target warpcheck-worker c-tests -- --quiet
ctest --test-dir "$cross" --tests-regex '^c/' --output-on-failure --no-tests=error

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$native/warpcheck" bundle --fetch --compiler clang@21 --arch sm_90a,gfx90a --filter "$cases" -o bundle
bundle/run --on cpu --json native.json
qemu-aarch64 "$cross/libexec/warpcheck-worker" run bundle/plan --on cpu --timeout 600 --json aarch64.json ||
  "$native/warpcheck" merge aarch64.json
diff native.json aarch64.json

#!/usr/bin/env bash
# Installs warpcheck, with its C code, into .venv. Does nothing while no source has changed.
# Usage: scripts/setup.sh [dev]     "dev" adds the tools for the tests and lints
set -euo pipefail
cd "$(dirname "$0")/.."

extras=${1:-}
python=${PYTHON:-python3}
sources=(CMakeLists.txt pyproject.toml cmake compilers executor expected kernels runner suite support)

fail() {
  echo "warpcheck: $1" >&2
  exit 2
}

if [[ ! -x .venv/bin/pip ]]; then
  [[ -w . ]] || fail "cannot write in $PWD: copy it, or install it elsewhere with pip"
  "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "Python 3.11 or later is needed; set PYTHON to one"
  "$python" -m venv .venv || fail "cannot make a virtual environment (on Debian, install python3-venv)"
fi

fingerprint=$(find "${sources[@]}" -name __pycache__ -prune -o -type f -exec cksum {} + | sort | cksum)
stamp=.venv/installed${extras:+-$extras}
[[ -f $stamp && $(<"$stamp") == "$fingerprint" ]] && exit 0

command -v "${CC:-cc}" >/dev/null || fail "a C compiler is needed: install gcc or clang, or set CC"
echo "Building warpcheck and installing it into $PWD/.venv" >&2
rm -f .venv/installed*
.venv/bin/python -m pip install --quiet --config-settings=build-dir=build/wheel ".${extras:+[$extras]}" >&2 ||
  fail "the installation failed${PIP_NO_INDEX:+; with no network, PIP_FIND_LINKS must name a folder of wheels: see docs/install.md}"
echo "$fingerprint" | tee .venv/installed >"$stamp"

#!/usr/bin/env bash
# Runs one linter on all the code that it understands.
# Usage: scripts/lint.sh clang-format | clang-tidy BUILD-FOLDER | ruff | mypy | shellcheck
set -euo pipefail
cd "$(dirname "$0")/.."

# Calls a command on the files, outside hidden and build folders, that have one of the endings.
each_file() {
  local endings=$1
  shift
  find . \( -name '.?*' -o -path './build*' \) -prune -o -regextype posix-extended -regex ".*\.($endings)" -print0 |
    xargs -0 "$@"
}

case $1 in
clang-format) each_file 'c|h|cu|cuh|def' clang-format --dry-run --Werror ;;
clang-tidy) each_file 'c' -n 1 clang-tidy -p "$2" --quiet ;; # singly, or a folder's own settings leak
ruff) ruff check . && ruff format --check . ;;
mypy) mypy ;;
shellcheck) each_file 'sh|sh.in' shellcheck .ci/run ;;
*) echo "unknown linter: $1" >&2 && exit 2 ;;
esac

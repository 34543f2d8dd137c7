"""Expands lit's substitutions, and makes a shell script of a test's RUN lines."""

import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from lit.TestRunner import applySubstitutions

from warpcheck.errors import SetupError
from warpcheck.programs.lit_features import lit_features
from warpcheck.toolchains.config import Config

# `not` is LLVM's tool of that name. A command that is missing is no expected failure, and a crash is one only
# with --crash.
_PROLOGUE = """#!/usr/bin/env bash
set -o pipefail
not() {
  local crash=0
  [ "$1" = --crash ] && crash=1 && shift
  "$@"
  local status=$?
  ((status == 127)) && return 127
  ((status != 0 && (status > 128 && status <= 128 + 64) == crash))
}
"""
_LINE_MARK = re.compile(r"%dbg\(([^)]*)\)\s*")

Substitutions = Mapping[str, Sequence[str | Path]]


def path_substitutions(source: Path, stem: Path) -> Substitutions:
    return {"%s": [source], "%S": [source.parent], "%p": [source.parent], "%t": [stem], "%T": [stem.parent]}


def expand(lines: Sequence[object], substitutions: Substitutions, config: Config) -> list[str]:
    """Each word stays one word to the shell, and nothing in it is expanded again."""
    table = [
        (re.escape(name), shlex.join(map(str, words)).replace("\\", r"\\").replace("%", "%%"))
        for name, words in {**substitutions, "%{arch}": [config.arch]}.items()
    ]
    try:
        return list(applySubstitutions(lines, table, dict.fromkeys(lit_features(config), True)))
    except ValueError as error:
        raise SetupError(str(error)) from None


def _guarded(line: str) -> str:
    mark = _LINE_MARK.match(line)
    place, command = (mark[1], line[mark.end() :]) if mark else ("RUN", line)
    if stray := re.search(r"(?:^|[|&;]|\bnot)\s*(%[\w{}]+)", command):
        raise SetupError(f"{place}: there is no substitution {stray[1]}; %{{build}} builds the test, and %t runs it")
    complaint = shlex.quote(f"{place} failed: {command}")
    return f"{{ :\n{command}\n}} || {{ status=$?; printf '%s\\n' {complaint}; exit $status; }}\n"


def write_script(path: Path, commands: Sequence[str]) -> None:
    """It stops at the first line that fails."""
    path.write_text(_PROLOGUE + "".join(map(_guarded, commands)), errors="surrogateescape")
    path.chmod(0o755)

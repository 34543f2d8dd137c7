"""Finds the lld that links an AMD code object. It takes the place that a CUDA toolkit has in an NVIDIA toolchain."""

import re
from pathlib import Path

from packaging.version import Version

from warpcheck import process
from warpcheck.errors import SetupError
from warpcheck.toolchains.compiler import Compiler
from warpcheck.toolchains.fetch import NotInstalled, prefix_of, split_spec
from warpcheck.toolchains.libraries import Toolkit

DEFAULT_LINKER = "21"
NEWEST_FORMAT_SINCE = 19  # lld refuses a code object version that it does not know, and 19 brought version 6


def _as_toolkit(linker: Path) -> Toolkit | None:
    found = re.search(r"LLD (\d+(?:\.\d+)*)", process.run([linker, "--version"]).output) if linker.is_file() else None
    return Toolkit("", linker.parent.parent, linker.parent, Version(found[1])) if found else None


def _own_linker(compiler: Compiler) -> Toolkit | None:
    """The one beside the compiler, or else on PATH."""
    named = process.run([compiler.path, "-print-prog-name=ld.lld"]).output.strip().rpartition("\n")[2]
    linker = _as_toolkit(Path(named))
    return linker if linker and linker.version.major >= min(compiler.version.major, NEWEST_FORMAT_SINCE) else None


def find_linker(compiler: Compiler, fetch: bool) -> Toolkit:
    """A named release prefers a named linker, so that it gives the same verdicts on every machine."""
    own = _own_linker(compiler)
    if own and not split_spec(compiler.spec):
        return own
    try:
        linker = _as_toolkit(prefix_of("lld", DEFAULT_LINKER, fetch) / "bin/ld.lld")
    except NotInstalled:
        linker = own
    if not linker:
        least = min(compiler.version.major, NEWEST_FORMAT_SINCE)
        raise SetupError(f"ld.lld {least} or later must link AMD code objects: put it on PATH, or add --fetch")
    return linker

"""Where warpcheck's own files are, whether it is installed or runs from a CMake build folder."""

import os
import shutil
import sys
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
_BUILD = None if (_PACKAGE / "libexec").is_dir() else os.environ.get("WARPCHECK_BUILD")  # set by build/warpcheck

DATA = _PACKAGE.parents[1] if _BUILD else _PACKAGE
LIBEXEC = Path(_BUILD or _PACKAGE) / "libexec"

COMPILERS = DATA / "compilers"
EXPECTED = DATA / "expected"
KERNELS = DATA / "kernels"
PROGRAMS = DATA / "suite" / "programs"
WORKER = LIBEXEC / "warpcheck-worker"


def cache_folder() -> Path:
    return Path(os.environ.get("WARPCHECK_CACHE") or platformdirs.user_cache_dir("warpcheck")).absolute()


def own_command() -> list[str]:
    """What to type to start this very warpcheck."""
    if _BUILD:
        return [f"{_BUILD}/warpcheck"]
    script = Path(sys.argv[0]).absolute()
    if script.name != "warpcheck":
        return [sys.executable, "-m", "warpcheck"]
    return ["warpcheck" if shutil.which("warpcheck") == str(script) else str(script)]

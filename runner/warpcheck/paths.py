"""Where warpcheck's own files are, whether it is installed or runs from a CMake build folder, and where it
keeps its cache."""

import os
import platform
import shutil
import stat
import sys
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

from warpcheck.errors import SetupError

_PACKAGE = Path(__file__).resolve().parent
_BUILD = None if (_PACKAGE / "libexec").is_dir() else os.environ.get("WARPCHECK_BUILD")  # set by build/warpcheck

DATA = _PACKAGE.parents[1] if _BUILD else _PACKAGE
LIBEXEC = Path(_BUILD or _PACKAGE) / "libexec"

COMPILERS = DATA / "compilers"
EXPECTED = DATA / "expected"
KERNELS = DATA / "kernels"
PROGRAMS = DATA / "suite" / "programs"
WORKER = LIBEXEC / "warpcheck-worker"

INSTALLED_MARKER = ".installed"


def _chosen_cache() -> Path | None:
    """None for a user who has no home folder at all."""
    if named := os.environ.get("WARPCHECK_CACHE"):
        return Path(named).absolute()
    has_home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~") != "~"  # noqa: PTH111 (Path's would raise)
    return platformdirs.user_cache_path("warpcheck").absolute() if has_home else None


def _can_write(folder: Path) -> bool:
    nearest = next(place for place in (folder, *folder.parents) if os.access(place, os.F_OK))
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


@cache
def _temporary_cache() -> Path:
    """Its name can be guessed and compilers are started from it, so it must be this user's alone."""
    folder = Path(tempfile.gettempdir(), f"warpcheck-cache-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise SetupError(f"{folder} is not a private folder of yours: set WARPCHECK_CACHE to one that you can write")
    return folder


def writable_cache_folder() -> Path:
    """A package's builder often has a home folder that is read-only, or none."""
    chosen = _chosen_cache()
    return chosen if chosen and _can_write(chosen) else _temporary_cache()


def cache_folder() -> Path:
    """For what need not be written. One that was filled beforehand serves even if it is read-only."""
    chosen = _chosen_cache()
    return chosen if chosen and os.access(chosen, os.X_OK) else writable_cache_folder()


def toolchain_prefix(name: str) -> Path:
    """Where it is installed, or else is to be. A cluster's x86 and Arm nodes may share one home folder."""
    shelf = "toolchains" if platform.machine() == "x86_64" else f"toolchains-{platform.machine()}"
    prefix = cache_folder() / shelf / name
    return prefix if os.access(prefix / INSTALLED_MARKER, os.F_OK) else writable_cache_folder() / shelf / name


def own_command() -> list[str]:
    """What to type to start this very warpcheck."""
    if _BUILD:
        return [f"{_BUILD}/warpcheck"]
    script = Path(os.environ.get("WARPCHECK_COMMAND") or sys.argv[0]).absolute()  # set by cmake/installed.sh.in
    if script.name != "warpcheck":
        return [sys.executable, "-m", "warpcheck"]
    return ["warpcheck" if shutil.which("warpcheck") == str(script) else str(script)]

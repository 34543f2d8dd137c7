"""Installs NAME@VERSION from conda-forge into the cache, each in a prefix of its own. WARPCHECK_CHANNEL may name a
mirror of that channel: an address, or a folder."""

import fcntl
import os
import re
import shutil
import threading
from functools import cache
from pathlib import Path
from typing import Any

from warpcheck.console import note
from warpcheck.errors import SetupError, suggestion, unknown
from warpcheck.files import Table, read_toml
from warpcheck.paths import COMPILERS, INSTALLED_MARKER, toolchain_prefix, writable_cache_folder
from warpcheck.toolchains.integrity import find_damage

VERSION = re.compile(r"\d+(\.\d+)*")
FETCH_SECONDS = 3600  # a connection may stall for good

_damage_at_start = cache(find_damage)


class Package(Table):
    specs: list[str]
    released: list[str]
    headers_only: bool = False


class NotInstalled(SetupError):
    """The toolchain is not on this machine, and may not be fetched."""


class FetchOnMainThread(Exception):
    """Only there can Ctrl-C end a download."""


@cache
def packages() -> dict[str, Package]:
    return read_toml(COMPILERS / "packages.toml", dict[str, Package])


def split_spec(spec: str) -> tuple[str, str] | None:
    """NAME and VERSION, unless `spec` is a path or a plain name."""
    name, at, version = spec.partition("@")
    return (name, version) if at and "/" not in spec and not Path(spec).exists() else None


def prefix_of(name: str, version: str, fetch: bool) -> Path:
    if not VERSION.fullmatch(version):
        raise unknown(f"version of {name}", version, packages()[name].released)
    prefix = toolchain_prefix(f"{name}-{version}")
    marker = prefix / INSTALLED_MARKER  # written last, so that a broken download is never taken for a toolchain
    if marker.exists() and not (damage := _damage_at_start(prefix)):
        return prefix
    if not fetch and marker.exists():
        raise SetupError(f"{_describe(name, version, damage)}: add --fetch to get it again")
    if not fetch:
        released = packages()[name].released
        hint = "" if version in released else suggestion(version, released)
        raise NotInstalled(f"{name} {version} is not installed: add --fetch to get it from conda-forge{hint}")
    if threading.current_thread() is not threading.main_thread():
        raise FetchOnMainThread
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_name(f"{prefix.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if marker.exists() and (damage := find_damage(prefix)):
            note(_describe(name, version, damage))
            marker.unlink()
        if not marker.exists():
            shutil.rmtree(prefix, ignore_errors=True)
            _fetch(name, version, prefix)
            _escape_spaces_in_settings(prefix)
            marker.touch()
    _damage_at_start.cache_clear()
    return prefix


def _escape_spaces_in_settings(prefix: Path) -> None:
    """Before clang 20, the packages write their prefix into configuration files, which clang splits into words."""
    plain = os.fsencode(prefix)
    for settings in prefix.glob("bin/*.cfg"):
        if b" " in plain and not settings.is_symlink() and plain in (text := settings.read_bytes()):
            settings.write_bytes(text.replace(plain, plain.replace(b" ", rb"\ ")))


def _describe(name: str, version: str, damage: list[str]) -> str:
    others = f" and {len(damage) - 1} more files are" if damage[1:] else " is"
    return f"{name} {version} is damaged, since {damage[0]}{others} missing or changed"


def _fetch(name: str, version: str, prefix: Path) -> None:
    import asyncio  # these are slow to import, and seldom needed

    from rattler.exceptions import SolverError

    try:
        asyncio.run(asyncio.wait_for(_install(name, version, prefix), FETCH_SECONDS))
    except SolverError:
        others = [release for release in packages()[name].released if release != version]
        raise unknown(f"version of {name} on conda-forge", version, others) from None
    except Exception as error:  # rattler's errors have no base class of their own
        cause = f"it took over {FETCH_SECONDS} s" if isinstance(error, TimeoutError) else " ".join(str(error).split())
        raise SetupError(f"cannot fetch {name} {version} from conda-forge: {cause}") from None


async def _install(name: str, version: str, prefix: Path) -> None:
    import rattler
    from rattler.package_cache import PackageCache, ValidationMode

    package, downloads = packages()[name], writable_cache_folder() / "packages"
    records: list[Any] = await rattler.solve(
        [os.environ.get("WARPCHECK_CHANNEL") or "conda-forge"],
        [spec.format(version=version, platform=rattler.Subdir.current()) for spec in package.specs],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    if package.headers_only:
        records = [record for record in records if record.name.normalized == name]
    megabytes = sum(record.size or 0 for record in records) / 1e6
    note(f"Fetching {name} {version} from conda-forge: {megabytes:.0f} MB, into {prefix}")
    # Toolchains hold hard links to these files, so damage to one is damage to both.
    verified = PackageCache.new_layered([downloads], validation_mode=ValidationMode.full())
    await rattler.install(records, prefix, package_cache=verified, show_progress=False)

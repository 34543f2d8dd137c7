"""Installs NAME@VERSION from conda-forge into the cache, each in a prefix of its own."""

import fcntl
import re
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from warpcheck.console import note
from warpcheck.errors import SetupError, unknown
from warpcheck.files import Table, read_toml
from warpcheck.paths import COMPILERS, INSTALLED_MARKER, toolchain_prefix, writable_cache_folder

VERSION = re.compile(r"\d+(\.\d+)*")


class Package(Table):
    specs: list[str]
    released: list[str]
    headers_only: bool = False


class NotInstalled(SetupError):
    """The toolchain is not on this machine, and may not be fetched."""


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
    if marker.exists():
        return prefix
    if not fetch:
        raise NotInstalled(f"{name} {version} is not installed: add --fetch to get it from conda-forge")
    import asyncio  # slow to import, and seldom needed

    prefix.parent.mkdir(parents=True, exist_ok=True)
    with prefix.with_name(f"{prefix.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists():
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_install(name, version, prefix))
            marker.touch()
    return prefix


async def _install(name: str, version: str, prefix: Path) -> None:
    import rattler  # slow to import, and seldom needed
    from rattler.exceptions import SolverError

    package, downloads = packages()[name], writable_cache_folder() / "packages"
    specs = [spec.format(version=version, platform=rattler.Subdir.current()) for spec in package.specs]
    try:
        records: list[Any] = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        if package.headers_only:
            records = [record for record in records if record.name.normalized == name]
        megabytes = sum(record.size or 0 for record in records) / 1e6
        note(f"Fetching {name} {version} from conda-forge: {megabytes:.0f} MB, into {prefix}")
        await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)
    except SolverError:
        raise unknown(f"version of {name} on conda-forge", version, sorted({*package.released} - {version})) from None
    except Exception as error:  # rattler's errors have no base class of their own
        raise SetupError(f"cannot fetch {name} {version} from conda-forge: {error}") from None

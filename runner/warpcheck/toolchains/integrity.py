"""Checks a fetched toolchain against its packages' own lists of files, so that what a cleaner of old files or a broken
restore has done to it is not blamed on the compiler. Only a file that is newer than the installation is read."""

import os
from collections.abc import Iterator
from pathlib import Path

from pydantic_core import from_json

from warpcheck.digests import file_digest
from warpcheck.paths import INSTALLED_MARKER


def _changed_files(prefix: Path, record: Path, installed: float) -> Iterator[str]:
    for listed in from_json(record.read_bytes())["paths_data"]["paths"]:
        path = f"{prefix}/{listed['_path']}"
        try:
            status = os.lstat(path)
        except FileNotFoundError:
            yield path
            continue
        is_as_packaged = listed["path_type"] == "hardlink" and not path.endswith(".cfg")  # fetch.py edits those
        if is_as_packaged and (
            status.st_size != listed["size_in_bytes"]
            or (status.st_mtime > installed and file_digest(path) != listed.get("sha256_in_prefix", listed["sha256"]))
        ):
            yield path


def find_damage(prefix: Path) -> list[str]:
    """The files that are missing or changed."""
    installed, folder = (prefix / INSTALLED_MARKER).stat().st_mtime, prefix / "conda-meta"
    records = sorted(folder.glob("*.json"))
    found = [] if records else [str(folder)]
    for record in records:
        try:
            found += _changed_files(prefix, record, installed)
        except (OSError, KeyError, ValueError):
            found.append(str(record))
    return found

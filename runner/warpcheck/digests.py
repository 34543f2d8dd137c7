"""Digests of values and of files."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from warpcheck.files import write_text
from warpcheck.paths import cache_folder

_LARGE = 1 << 20


def digest_of(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


@cache
def _content_digest(path: str, size: int, *stamp: int) -> str:
    """A large file's digest is kept on disk until the file is touched; its ctime cannot be put back."""
    if size <= _LARGE:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    memo = cache_folder() / "builds" / digest_of(path, size, stamp)
    with suppress(OSError):
        if len(remembered := memo.read_text(errors="replace")) == 64:
            return remembered
    with Path(path).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    with suppress(OSError):
        write_text(memo, digest)
    return digest


def file_digest(path: Path | str) -> str | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a Path costs more to make than this call)
        return _content_digest(str(path), status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return None

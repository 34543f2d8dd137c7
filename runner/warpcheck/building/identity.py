"""Digests of files, and of all the files that make up a compiler."""

import hashlib
import os
import re
import shutil
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path

from warpcheck import process
from warpcheck.files import write_text
from warpcheck.paths import cache_folder
from warpcheck.toolchains.config import Toolchain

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


def is_program(path: Path) -> bool:
    """False for a script, behind which anything may change."""
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def shared_libraries(program: Path) -> list[Path]:
    listing = process.run([program], environment={"LD_TRACE_LOADED_OBJECTS": "1"}).output
    return [Path(found) for found in re.findall(r"=> (/.*) \(0x", listing)]


def _files_named(flags: tuple[str, ...]) -> list[Path]:
    """Such as a pass plugin, or a file of more flags."""
    return [Path(word) for flag in flags for word in re.split(r"[=,@]", flag) if word and Path(word).is_file()]


@cache
def compiler_identity(toolchain: Toolchain) -> str | None:
    """None for a wrapper, whose builds are then never cached. It holds until the toolchains are resolved again."""
    compiler, toolkit = toolchain.compiler, toolchain.toolkit
    driver = compiler.path.resolve()
    if not driver.name.startswith(Path(compiler.family.executable).name.rstrip("+")) or not is_program(driver):
        return None
    parts = [driver, *shared_libraries(driver), *_files_named(toolchain.extra_flags)]
    for folder, pattern in product((driver.parent, toolkit.root), compiler.family.parts):
        parts += sorted(folder.glob(pattern))
    if host := toolchain.host_compiler or (compiler.family.brings_toolkit and shutil.which("gcc")):
        parts.append(Path(host))
    return digest_of(*map(file_digest, parts))

"""One digest for all the files that make up a compiler."""

import re
import shutil
from functools import cache
from itertools import product
from pathlib import Path

from warpcheck import process
from warpcheck.digests import digest_of, file_digest
from warpcheck.toolchains.config import Toolchain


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

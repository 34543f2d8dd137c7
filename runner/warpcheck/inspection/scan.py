"""Lists a file's kernels, through the toolkit's cuobjdump and binutils' c++filt."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from warpcheck.errors import SetupError
from warpcheck.inspection.listing import Section, class_of, kernels_in, read_sections
from warpcheck.inspection.records import Kernel
from warpcheck.toolchains.fetch import packages
from warpcheck.toolchains.libraries import find_toolkit, local_toolkit_paths
from warpcheck.toolchains.resolve import DEFAULT_TOOLKIT

# What nvcc and clang add to a static kernel's name holds a hash, which differs from build to build.
_UNSTABLE_IN_SYMBOL = re.compile(r"^__nv_static_\w*?(?=_Z)|__(intern|static)__[0-9a-f]+$")
_UNSTABLE_IN_NAME = re.compile(r"_INTERNAL_\w+::")


def find_cuobjdump(spec: str | None, fetch: bool) -> Path:
    """Without `spec`: this machine's own if it has one, or else the newest that was fetched."""
    for candidate in [] if spec else [*local_toolkit_paths(), *reversed(packages()["cuda"].released)]:
        with suppress(SetupError):
            if cuobjdump := find_toolkit(candidate).cuobjdump:
                return cuobjdump
    toolkit = find_toolkit(spec or DEFAULT_TOOLKIT, fetch)
    if not toolkit.cuobjdump:
        raise SetupError(f"{toolkit.tools} lacks cuobjdump or nvdisasm: pass --cuda {DEFAULT_TOOLKIT} --fetch")
    return toolkit.cuobjdump


def _dump(cuobjdump: Path, path: Path, options: Sequence[str]) -> list[Section]:
    environment = os.environ | {"PATH": f"{cuobjdump.parent}:{os.environ.get('PATH', '')}"}  # for nvdisasm
    with (
        tempfile.TemporaryFile("w+", errors="replace") as complaints,
        subprocess.Popen(
            [cuobjdump, *options, path.absolute()],
            stdout=subprocess.PIPE,
            stderr=complaints,
            errors="replace",
            env=environment,
        ) as child,
    ):
        sections = read_sections(child.stdout or ())
        status = child.wait()
        complaints.seek(0)
        said = complaints.read().strip()
    if "does not contain device code" in said:
        return []
    if status or said:  # what it skipped would look like a loss
        raise SetupError(f"{cuobjdump} cannot read all of {path}; another toolkit's may, with --cuda\n{said[:2000]}")
    return sections


def _demangled(symbols: Sequence[str]) -> dict[str, str]:
    if not shutil.which("c++filt"):
        raise SetupError("c++filt is not on PATH: install binutils")
    stable = "\n".join(_UNSTABLE_IN_SYMBOL.sub("", symbol) for symbol in symbols)
    names = subprocess.run(["c++filt"], input=stable, capture_output=True, text=True, check=True).stdout.splitlines()
    return {symbol: _UNSTABLE_IN_NAME.sub("", name) for symbol, name in zip(symbols, names, strict=True)}


def scan(cuobjdump: Path, path: Path, options: Sequence[str]) -> list[Kernel]:
    """`options` are cuobjdump's, and choose what it lists."""
    found = list(kernels_in(_dump(cuobjdump, path, options)))
    names = _demangled(sorted({symbol for _, symbol, _ in found}))
    return [
        Kernel(
            name=names[symbol],
            symbol=symbol,
            file=str(path),
            arch=section.arch,
            code=section.code,
            instructions=dict(sorted(instructions.items())),
            classes=sorted(set(map(class_of, instructions))),
        )
        for section, symbol, instructions in found
    ]

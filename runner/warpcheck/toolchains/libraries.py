"""Finds a CUDA toolkit or a CUTLASS from a path or a version, and reads its version from its own headers."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from warpcheck.errors import SetupError
from warpcheck.toolchains.fetch import VERSION, prefix_of


@dataclass(frozen=True)
class Toolkit:
    """CUDA. For AMD, it is the installation that holds lld."""

    spec: str  # for --cuda
    root: Path  # holds include/cuda.h
    tools: Path  # holds ptxas
    version: Version

    @property
    def ptxas(self) -> Path:
        return self.tools / "ptxas"

    @property
    def lld(self) -> Path:
        return self.tools / "ld.lld"

    @property
    def cuobjdump(self) -> Path | None:
        """None unless it can disassemble."""
        complete = all((self.tools / name).exists() for name in ("cuobjdump", "nvdisasm"))
        return self.tools / "cuobjdump" if complete else None

    @property
    def libraries(self) -> Path:
        return self.root / ("lib64" if (self.root / "lib64").is_dir() else "lib")


NO_TOOLKIT = Toolkit("", Path(), Path(), Version("0"))


@dataclass(frozen=True)
class Cutlass:
    spec: str  # for --cutlass
    include: Path
    version: Version


def _locate(name: str, spec: str, fetch: bool) -> tuple[str, Path]:
    version = spec.removeprefix(f"{name}@")
    if VERSION.fullmatch(version):
        return version, prefix_of(name, version, fetch)
    path = Path(spec).expanduser().absolute()
    if not path.is_dir():
        raise SetupError(f"--{name} {spec}: neither a folder nor a version")
    return str(path), path


def _macro(header: Path, name: str) -> int:
    found = re.search(rb"#define\s+%b\s+(\d+)" % name.encode(), header.read_bytes())
    if not found:
        raise SetupError(f"{header} does not define {name}")
    return int(found[1])


def find_toolkit(spec: str, fetch: bool = False) -> Toolkit:
    """A conda prefix keeps its headers under targets/ and its tools above that; either folder may be given."""
    spec, path = _locate("cuda", spec, fetch)
    roots = [path, *sorted(path.glob("targets/*-linux"))]
    root = next((root for root in roots if (root / "include/cuda.h").exists()), None)
    if not root:
        raise SetupError(f"{path} is no CUDA toolkit: it has no include/cuda.h")
    tools = next((place for place in (path / "bin", path.parent.parent / "bin") if (place / "ptxas").exists()), None)
    if not tools:
        raise SetupError(f"the CUDA toolkit {path} has no bin/ptxas")
    number = _macro(root / "include/cuda.h", "CUDA_VERSION")
    return Toolkit(spec, root, tools, Version(f"{number // 1000}.{number % 1000 // 10}"))


def local_toolkit_paths() -> list[str]:
    """Where this machine's own toolkit may be, most deliberate first."""
    nvcc = shutil.which("nvcc")
    named = [os.environ.get(name) for name in ("CUDAToolkit_ROOT", "CUDA_PATH", "CUDA_HOME")]
    places = [*named, nvcc and Path(nvcc).resolve().parent.parent, "/usr/local/cuda"]
    return list(dict.fromkeys(str(Path(place).resolve()) for place in places if place and Path(place).is_dir()))


def find_cutlass(spec: str, fetch: bool) -> Cutlass:
    spec, path = _locate("cutlass", spec, fetch)
    include = next((place for place in (path / "include", path) if (place / "cutlass/cutlass.h").exists()), None)
    if not include:
        raise SetupError(f"{path} is no CUTLASS: it has no include/cutlass/cutlass.h")
    header = include / "cutlass/version.h"
    if not header.exists():  # a checkout older than 3.5 makes it at build time
        return Cutlass(spec, include, Version("0"))
    parts = (_macro(header, f"CUTLASS_{part}") for part in ("MAJOR", "MINOR", "PATCH"))
    return Cutlass(spec, include, Version(".".join(map(str, parts))))

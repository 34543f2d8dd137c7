"""Finds a CUDA toolkit, a ptxas or a CUTLASS from a path or a version, and reads the version that it really has."""

import os
import platform
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from warpcheck.errors import SetupError, suggestion
from warpcheck.toolchains.fetch import VERSION, packages, prefix_of
from warpcheck.toolchains.prefixes import (
    debian_folder,
    join_prefixes,
    lacks_tools,
    library_folder,
    prefix_above,
    split_prefixes,
    target_folders,
)


@dataclass(frozen=True)
class Ptxas:
    spec: str  # for --ptxas
    path: Path
    version: Version


@dataclass(frozen=True)
class Toolkit:
    """CUDA. For AMD, it is the installation that holds lld."""

    spec: str  # for --cuda
    root: Path  # holds include/cuda.h
    tools: Path  # holds ptxas
    version: Version
    joined: bool = False  # into a tree of links; see prefixes.py
    other_ptxas: Ptxas | None = None  # in place of its own

    @property
    def ptxas(self) -> Path:
        return self.other_ptxas.path if self.other_ptxas else self.tools / "ptxas"

    @property
    def ptxas_is_newer(self) -> bool:
        return self.other_ptxas is not None and self.other_ptxas.version > self.version

    @property
    def lld(self) -> Path:
        return self.tools / "ld.lld"

    @property
    def cuobjdump(self) -> Path | None:
        """None unless it can disassemble. The one beside ptxas is the likeliest to read what that writes."""
        for folder in (self.ptxas.parent, self.tools):
            if all((folder / name).exists() for name in ("cuobjdump", "nvdisasm")):
                return folder / "cuobjdump"
        return None

    @property
    def libraries(self) -> Path:
        return library_folder(self.root)

    @property
    def runtime(self) -> Path | None:
        """The shared one, which Debian keeps among the system's libraries."""
        name = f"libcudart.so.{self.version.major}"
        places = (self.libraries, *self.tools.parent.glob(f"lib/{platform.machine()}-linux-gnu"))
        return next((place / name for place in places if (place / name).exists()), None)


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
        raise SetupError(
            f"--{name} {spec}: neither a folder nor a version{suggestion(version, packages()[name].released)}"
        )
    return str(path), path


def _macro(header: Path, name: str) -> int:
    found = re.search(rb"#define\s+%b\s+(\d+)" % name.encode(), header.read_bytes())
    if not found:
        raise SetupError(f"{header} does not define {name}")
    return int(found[1])


def headers_root(path: Path) -> Path | None:
    places = (*debian_folder(path), path, *target_folders(path))
    return next((root for root in places if (root / "include/cuda.h").exists()), None)


def find_toolkit(spec: str, fetch: bool = False, ptxas: Ptxas | None = None) -> Toolkit:
    """A conda prefix keeps its headers under targets/ and its tools above that; either folder may be given."""
    places = dict(_locate("cuda", part, fetch) for part in split_prefixes(spec) or [spec])
    spec, paths = ":".join(places), list(places.values())
    joined = len(paths) > 1 or lacks_tools(headers_root(paths[0]) or paths[0])
    path = join_prefixes(paths) if joined else paths[0]
    root = headers_root(path)
    if not root:
        raise SetupError(f"{spec} is no CUDA toolkit: it has no include/cuda.h")
    tools = prefix_above(path) / "bin"
    if not ptxas and not (tools / "ptxas").exists():
        raise SetupError(f"the CUDA toolkit {spec} has no bin/ptxas: name one with --ptxas")
    number = _macro(root / "include/cuda.h", "CUDA_VERSION")
    return Toolkit(spec, root, tools, Version(f"{number // 1000}.{number % 1000 // 10}"), joined, ptxas)


def declared_toolkit() -> str:
    """CMake's variable, the one that may list several prefixes."""
    prefixes = split_prefixes(os.environ.get("CUDAToolkit_ROOT", ""))  # noqa: SIM112
    return ":".join(str(Path(prefix).resolve()) for prefix in prefixes)


def local_toolkit_paths() -> list[str]:
    """Where this machine's own toolkit may be, most deliberate first."""
    nvcc = shutil.which("nvcc")
    named = [os.environ.get(name) for name in ("CUDA_PATH", "CUDA_HOME")]
    places = [*named, nvcc and Path(nvcc).resolve().parent.parent, "/usr/local/cuda"]
    found = (str(Path(place).resolve()) for place in places if place and Path(place).is_dir())
    return list(dict.fromkeys(filter(None, (declared_toolkit(), *found))))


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

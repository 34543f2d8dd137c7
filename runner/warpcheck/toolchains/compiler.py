"""Finds a compiler from a path, a name or NAME@VERSION, and asks it what it is."""

import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version

from warpcheck import process
from warpcheck.errors import SetupError, suggestion, unknown
from warpcheck.toolchains.family import Family, families
from warpcheck.toolchains.fetch import VERSION, packages, prefix_of, split_spec
from warpcheck.toolchains.libraries import Ptxas, Toolkit, declared_toolkit, find_toolkit, headers_root
from warpcheck.toolchains.prefixes import prefix_above, split_prefixes


@dataclass(frozen=True)
class Compiler:
    spec: str  # for --compiler
    path: Path
    family: Family = field(compare=False)
    version: Version


def _executable(spec: str, option: str) -> Path:
    found = shutil.which(Path(spec).expanduser().absolute() if "/" in spec else spec)  # a Path drops a leading ./
    if found:
        return Path(found).absolute()  # links stay: clang++ is a link to clang, and behaves differently
    if Path(spec).exists():
        raise SetupError(f"{option} {spec}: not an executable file" + ("" if "/" in spec else f" on PATH; ./{spec}?"))
    releases = (f"{name}@{release}" for name, package in packages().items() for release in package.released)
    hint = suggestion(spec, [name for name in ("clang", "clang++", "nvcc", "g++", *releases) if name != spec], 0.7)
    raise SetupError(f"{option} {spec}: " + ("no such file" if "/" in spec else f"not found on PATH{hint}"))


def _first_line(banner: str) -> str:
    return banner.strip().partition("\n")[0][:200]


def find_compiler(spec: str, fetch: bool) -> Compiler:
    if release := split_spec(spec):
        name, wanted = release
        if name not in families():
            raise unknown("compiler", name, families())
        if families()[name].package not in packages():
            raise SetupError(f"--compiler {spec}: {name} cannot be fetched, so give its path")
        path = prefix_of(families()[name].package, wanted, fetch) / families()[name].executable
    else:
        path = _executable(spec, "--compiler")
        spec = str(path)
    banner = process.run([path, "--version"]).output
    for family in families().values():
        if found := re.search(family.version_pattern, banner):
            return Compiler(spec, path, family, Version(found[1]))
    raise SetupError(f"{path} is none of {', '.join(families())}: its --version says {_first_line(banner)!r}")


def has_back_end(compiler: Compiler) -> bool:
    """False only where the compiler lists its back ends, and its family's is not among them."""
    if not compiler.family.back_end:
        return True
    listing = process.run([compiler.path, "--print-targets"]).output
    return "Registered Targets" not in listing or bool(re.search(compiler.family.back_end, listing))


def find_host_compiler(spec: str, fetch: bool) -> Path:
    release = split_spec(spec)
    if not release:
        return _executable(spec, "--host-compiler")
    if release[0] not in ("gcc", *families()):
        raise unknown("host compiler", release[0], ["gcc", "clang"])
    if release[0] != "gcc":
        return find_compiler(spec, fetch).path
    return next((prefix_of("gcc", release[1], fetch) / "bin").glob("*-linux-gnu-g++"))


def find_ptxas(spec: str, fetch: bool) -> Ptxas:
    if VERSION.fullmatch(spec):
        path = find_toolkit(spec, fetch).ptxas
    else:
        path = _executable(spec, "--ptxas")
        spec = str(path)
    banner = process.run([path, "--version"]).output
    if found := re.search(r"Ptx optimizing assembler.*release (\d+\.\d+)", banner, re.DOTALL):
        return Ptxas(spec, path, Version(found[1]))
    raise SetupError(f"--ptxas {spec} is no ptxas: its --version says {_first_line(banner)!r}")


def own_toolkit(compiler: Compiler, named: str, ptxas: Ptxas | None) -> Toolkit:
    """nvcc is asked, since a wrapper script may stand anywhere. The prefixes that the user named complete its own if
    they include that, or if that has no headers. Otherwise they are another toolkit, meant for clang."""
    steps = process.run([compiler.path, "--dryrun", "-x", "cu", "-E", "/dev/null"]).output
    top = re.search(r"^#\$ TOP=(.+)$", steps, re.MULTILINE)
    own = Path(top[1]).resolve() if top else compiler.path.resolve().parent.parent
    prefixes = split_prefixes(named or declared_toolkit())
    others = [part for part in prefixes if prefix_above(Path(part).expanduser().resolve()) != prefix_above(own)]
    belong = len(others) < len(prefixes) or not headers_root(own)
    return find_toolkit(":".join([str(own), *(others if belong else [])]), ptxas=ptxas)

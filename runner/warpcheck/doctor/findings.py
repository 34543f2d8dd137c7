"""Asks the tools and the machine what they are."""

import ctypes
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from packaging.version import Version

from warpcheck import process
from warpcheck.errors import SetupError
from warpcheck.toolchains.config import Config
from warpcheck.worker import probe_gpu


def load_library(name: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name)
    except OSError:
        return None


@cache
def driver_version() -> Version | None:
    """The newest CUDA release that the driver supports."""
    driver, number = load_library("libcuda.so.1"), ctypes.c_int()
    if not driver or driver.cuDriverGetVersion(ctypes.byref(number)):
        return None
    return Version(f"{number.value // 1000}.{number.value % 1000 // 10}")


def describe_driver() -> str:
    gpu = probe_gpu()
    release = f"for CUDA {driver_version()}, " if driver_version() else ""
    return release + gpu.text + ("" if gpu.identity else "; cases run on the CPU")


def _search_output(command: list[str], *patterns: str) -> list[str | None]:
    try:
        said = process.run(command).output
    except SetupError:
        said = ""
    return [found and found[1] for found in (re.search(pattern, said) for pattern in patterns)]


def _host_command(config: Config) -> list[str]:
    chain, family = config.toolchain, config.family
    if family.brings_toolkit:
        return [str(chain.host_compiler or os.environ.get("NVCC_CCBIN") or "gcc")]
    choices = [*(family.host_compiler if chain.host_compiler else ()), *(family.stdlib if chain.stdlib else ())]
    return [str(chain.compiler.path), *config.expand(choices), *chain.extra_flags]


def _host_findings(config: Config) -> Iterator[tuple[str, str]]:
    command = _host_command(config)
    version, libstdcxx, libcxx = _search_output(
        [*command, "-x", "c++", "-include", "cstddef", "-dM", "-E", os.devnull],
        r'__VERSION__ "(.*)"',
        r"_GLIBCXX_RELEASE (\d+)",
        r"_LIBCPP_VERSION (\d+)\d{4}",
    )
    if config.family.brings_toolkit:
        yield "host compiler", f"{command[0]} {version or 'does not work'}"
    yield "host library", f"libstdc++ {libstdcxx}" if libstdcxx else f"libc++ {libcxx}" if libcxx else "none found"


def _with_version(tool: Path) -> str:
    (version,) = _search_output([str(tool), "--version"], r"(?:, V|LLD )(\d+(?:\.\d+)+)")
    return f"{version or 'does not work'} ({tool})"


def findings(config: Config) -> Iterator[tuple[str, str]]:
    """Each is a label and a text."""
    chain, toolkit = config.toolchain, config.toolchain.toolkit
    yield "compiler", str(chain.compiler.path)
    if chain.cuda_version:
        yield "toolkit", f"CUDA {toolkit.version} ({toolkit.spec if toolkit.joined else toolkit.root})"
        yield "ptxas", _with_version(toolkit.ptxas)
        yield "PTX", f"up to {chain.ptx_version}"
        yield "cuobjdump", str(toolkit.cuobjdump or "missing")
        yield from _host_findings(config)
    elif not chain.lack and toolkit.lld:
        yield "linker", _with_version(toolkit.lld)
    if chain.cutlass:
        yield "CUTLASS", f"{chain.cutlass.version} ({chain.cutlass.include})"
    yield from (("environment", f"{name}={value}") for name, value in config.environment.items())

"""Holds the tables in compilers/ to what the real drivers do, as `clang -###` and `nvcc --dryrun` show it."""

import re
import shlex
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from harness import ROOT

from warpcheck.toolchains.compiler import find_compiler
from warpcheck.toolchains.condition import architectures, missing_back_end
from warpcheck.toolchains.config import Config, Toolchain
from warpcheck.toolchains.family import parse_flags
from warpcheck.toolchains.libraries import find_toolkit

CLANG, NVCC = "clang@21", "nvcc@12.9"
EMPTY = ROOT / "kernels/empty.cu"


@cache
def toolchain(compiler):
    return Toolchain(find_compiler(compiler, fetch=True), find_toolkit("12.9", fetch=True))


def configure(compiler, flags="O2", extra="", arch="sm_80"):
    return Config("", replace(toolchain(compiler), extra_flags=tuple(extra.split())), arch, parse_flags(flags))


def dry_run(config):
    option = "-###" if config.family.name == "clang" else "--dryrun"
    return subprocess.run(config.program_command([option, "-c", EMPTY]), capture_output=True, text=True).stderr


def tuning(command):
    """A ptxas command, less its files, its target and what only concerns messages."""
    ignored = r".*/.*|.*\.(o|cubin)|-m64|-arch=.*|--gpu-name|sm_\w+|-o|--output-file|--suppress-stack-size-warning"
    return sorted(word for word in command[1:] if not re.fullmatch(ignored, word))


CLANG_EXTRAS = [
    *("-O", "-O0", "-O1", "-O3", "-O4", "-Ofast", "-Os", "-Og", "-O3 -O1", "-Xarch_host -O0"),
    *("-g", "-O0 -g", "-O0 -g -g0", "-g --cuda-noopt-device-debug", "-O0 -gline-directives-only"),
    *("-gline-tables-only", "-Xcuda-ptxas -v"),
]
NVCC_EXTRAS = ["-G", "-G -dopt on", "-lineinfo", "-fmad=false", "--fmad false", "--maxrregcount 32", "-Ofc=max"]


@pytest.mark.parametrize(
    ("compiler", "flags", "extra"),
    [
        *((compiler, flags, "") for compiler in (CLANG, NVCC) for flags in ("O0", "O2", "fast-math", "debug")),
        *((CLANG, "O2", extra) for extra in CLANG_EXTRAS),
        *((NVCC, "O2", extra) for extra in NVCC_EXTRAS),
        (CLANG, "O0", "-O3"),
        (CLANG, "O0+debug", ""),
        (CLANG, "debug", "-O2 --no-cuda-noopt-device-debug"),
    ],
)
def test_ptxas_is_told_what_the_driver_would_tell_it(compiler, flags, extra):
    config = configure(compiler, flags, extra)
    (line,) = re.findall(r'^(?:#\$ | )((?:"[^"]*/ptxas"|ptxas) .*)', dry_run(config), re.MULTILINE)
    assert tuning(config.assemble_command(Path("a/x.ptx"), Path("x.cubin"))) == tuning(shlex.split(line))


def test_a_level_for_ptxas_replaces_clangs():
    """ptxas warns of two levels, which would fail a retry under werror."""
    config = configure(CLANG, extra="-g -Xcuda-ptxas -O0")
    assert tuning(config.assemble_command(Path("a/x.ptx"), Path("x.cubin"))) == ["-O0", "-lineinfo"]


def test_options_for_ptxas_may_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("NVCC_APPEND_FLAGS", "-Xptxas -O1")
    assert "-O1" in configure(NVCC).assemble_command(Path("x.ptx"), Path("x.cubin"))


@pytest.mark.parametrize("extra", ["", "--cuda-feature=+ptx88", "--cuda-feature=+ptx88 --cuda-feature=+ptx80"])
def test_the_ptx_version_is_the_one_that_clang_asks_for(extra):
    config = configure(CLANG, extra=extra)
    assert str(config.toolchain.ptx_version) == ".".join(re.search(r'"\+ptx(\d)(\d)"', dry_run(config)).groups())


@pytest.mark.parametrize("compiler", [CLANG, NVCC])
def test_the_architectures_are_those_that_the_driver_takes(compiler):
    extra = "--cuda-feature=+ptx88" if compiler == CLANG else ""  # so that the PTX version rules out nothing new
    for name in {"sm_101", "sm_101a", "sm_101f", *(name for name in architectures() if name.startswith("sm_"))}:
        config = configure(compiler, extra=extra, arch=name)
        assert bool(missing_back_end(config)) == bool(re.search(r"(error|fatal) *:", dry_run(config))), name

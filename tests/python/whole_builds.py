"""Builds programs and libraries as a user would, outside warpcheck."""

import subprocess
from functools import cache

from warpcheck.toolchains.matrix import Matrix
from warpcheck.toolchains.resolve import resolve


@cache
def _nvcc_command(release):
    """With a host compiler that this release accepts."""
    matrix = Matrix(compiler=[[f"nvcc@{release}"]], arch=["sm_80"], flags=["O2"])
    chain = resolve(matrix, set(), fetch=True, timeout=None).configs[0].toolchain
    return [chain.compiler.path, *(["-ccbin", chain.host_compiler] if chain.host_compiler else [])]


def nvcc(release, *arguments):
    subprocess.run([*_nvcc_command(release), *arguments], check=True)

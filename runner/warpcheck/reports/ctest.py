"""Describes a matrix to CTest: one test for each configuration and family."""

import re
from collections.abc import Iterator

from warpcheck.paths import own_command
from warpcheck.suite.job import Job


def _bracketed(words: list[str]) -> str:
    """CMake expands nothing in a bracket argument."""
    fence = "=" * (1 + max(map(len, re.findall("=*", "".join(words)))))
    return " ".join(f"[{fence}[{word}]{fence}]" for word in words)


def ctest_script(jobs: list[Job], options: list[str]) -> Iterator[str]:
    """Leaves out a family that a configuration does not support at all, where `run` would have nothing to check."""
    for config, family in dict.fromkeys((job.config, job.name.partition("/")[0]) for job in jobs if job.supported):
        name = f"{config.id}/{family}"
        only = [] if family == "toolchain" else ["--filter", f"^{family}/"]
        labels = ";".join(["matrix", family, config.family.name, config.arch, *config.flags])
        yield f"add_test({_bracketed([name, *own_command(), 'run', *config.options(), *only, *options])})"
        yield f"set_tests_properties({_bracketed([name])} PROPERTIES LABELS {_bracketed([labels])})"

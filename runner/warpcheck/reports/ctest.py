"""Describes a matrix to CTest: one test for each configuration and family."""

import re
from collections.abc import Iterator

from warpcheck.paths import own_command
from warpcheck.suite.job import Job
from warpcheck.suite.program_job import ProgramJob
from warpcheck.toolchains.config import Config


def _bracketed(words: list[str]) -> str:
    """CMake expands nothing in a bracket argument."""
    fence = "=" * (1 + max(map(len, re.findall("=*", "".join(words)))))
    return " ".join(f"[{fence}[{word}]{fence}]" for word in words)


def _family_filter(jobs: list[Job], config: Config, family: str) -> str:
    """Given only this configuration, `run` would also build the slow programs that the matrix leaves to another."""
    programs = (job for job in jobs if isinstance(job, ProgramJob) and job.left_to and job.config == config)
    others = [re.escape(case) for job in programs for case in job.cases if case.startswith(f"{family}/")]
    return f"^(?!({'|'.join(others)})$){family}/" if others else f"^{family}/"


def ctest_script(jobs: list[Job], options: list[str]) -> Iterator[str]:
    """Leaves out a family that a configuration does not support at all, where `run` would have nothing to check."""
    for config, family in dict.fromkeys((job.config, job.name.partition("/")[0]) for job in jobs if job.supported):
        name = f"{config.id}/{family}"
        only = [] if family == "toolchain" else ["--filter", _family_filter(jobs, config, family)]
        labels = ";".join(["matrix", family, config.family.name, config.arch, *config.flags])
        yield f"add_test({_bracketed([name, *own_command(), 'run', *config.options(), *only, *options])})"
        yield f"set_tests_properties({_bracketed([name])} PROPERTIES LABELS {_bracketed([labels])})"

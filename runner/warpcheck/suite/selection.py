"""From configurations and a filter to jobs."""

import re
from dataclasses import replace

from warpcheck.programs.discovery import find_tests
from warpcheck.suite.catalog import KernelFile, kernel_files
from warpcheck.suite.job import Job, Settled, SettledJob
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.suite.program_job import ProgramOptions, program_jobs
from warpcheck.toolchains.condition import missing_back_end
from warpcheck.toolchains.resolve import Selection

EMPTY_KERNEL_CASE = "toolchain/empty_kernel"
_THE_SUITE = ProgramOptions()


def _kernel_files(programs: ProgramOptions) -> list[KernelFile]:
    """A user's own tests take the place of the whole suite."""
    return [] if programs.paths else kernel_files()


def case_names(pattern: re.Pattern[str], programs: ProgramOptions = _THE_SUITE) -> list[str]:
    names = [case.name for file in _kernel_files(programs) for case in file.cases]
    names += [name for test in find_tests(programs.paths) for name in test.case_names]
    return sorted(filter(pattern.search, names))


def select_jobs(selection: Selection, pattern: re.Pattern[str], programs: ProgramOptions = _THE_SUITE) -> list[Job]:
    chosen = [(file, [case for case in file.cases if pattern.search(case.name)]) for file in _kernel_files(programs)]
    jobs: list[Job] = []
    working = []
    for config in selection.configs:
        if (failure := selection.broken.get(config.toolchain)) and not missing_back_end(config):
            failure = replace(failure, detail=f"the toolchain cannot build an empty kernel\n{failure.detail}")
            jobs.append(SettledJob(config, EMPTY_KERNEL_CASE, Settled.failed(EMPTY_KERNEL_CASE, failure)))
            continue
        jobs += [KernelJob(config, file.name, file, cases) for file, cases in chosen if cases]
        working.append(config)
    return [*jobs, *program_jobs(working, pattern, programs)]

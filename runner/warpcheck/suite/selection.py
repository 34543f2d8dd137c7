"""From configurations and a filter to jobs."""

import re
from dataclasses import replace
from functools import partial

from warpcheck.programs.discovery import find_tests
from warpcheck.suite.catalog import KernelFile, kernel_files
from warpcheck.suite.job import Job, Settled, SettledJob
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.suite.program_job import ProgramOptions, program_jobs
from warpcheck.toolchains.condition import missing_back_end
from warpcheck.toolchains.config import Config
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


def _toolchain_failure(selection: Selection, config: Config) -> Settled | None:
    failure = None if missing_back_end(config) else selection.probe(config.toolchain)
    if not failure:
        return None
    detail = f"the toolchain cannot build an empty kernel\n{failure.detail}"
    return Settled.failed(EMPTY_KERNEL_CASE, replace(failure, detail=detail))


def _unless_broken(selection: Selection, config: Config, jobs: list[Job]) -> list[Job]:
    """A lone file is its own test of the toolchain, which spares a step of a bisection a second compile."""
    match jobs:
        case [KernelJob() as lone]:
            return [replace(lone, toolchain_failure=partial(_toolchain_failure, selection, config))]
    failure = _toolchain_failure(selection, config)
    return [SettledJob(config, EMPTY_KERNEL_CASE, failure)] if failure else jobs


def select_jobs(selection: Selection, pattern: re.Pattern[str], programs: ProgramOptions = _THE_SUITE) -> list[Job]:
    chosen = [(file, [case for case in file.cases if pattern.search(case.name)]) for file in _kernel_files(programs)]
    jobs: dict[Config, list[Job]] = {
        config: [KernelJob(config, file.name, file, cases) for file, cases in chosen if cases]
        for config in selection.configs
    }
    for job in program_jobs(selection.configs, pattern, programs):
        jobs[job.config].append(job)
    return [job for config, own in jobs.items() for job in _unless_broken(selection, config, own)]

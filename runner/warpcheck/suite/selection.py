"""From configurations and a filter to jobs."""

import re
from dataclasses import replace

from warpcheck.suite.catalog import kernel_files
from warpcheck.suite.job import Job, Settled, SettledJob
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.suite.link_job import LINK_CASE, LinkJob
from warpcheck.toolchains.condition import missing_back_end
from warpcheck.toolchains.resolve import Selection

EMPTY_KERNEL_CASE = "toolchain/empty_kernel"


def case_names(pattern: re.Pattern[str]) -> list[str]:
    names = [*(case.name for file in kernel_files() for case in file.cases), LINK_CASE]
    return sorted(filter(pattern.search, names))


def select_jobs(selection: Selection, pattern: re.Pattern[str]) -> list[Job]:
    chosen = [(file, [case for case in file.cases if pattern.search(case.name)]) for file in kernel_files()]
    jobs: list[Job] = []
    for config in selection.configs:
        if (failure := selection.broken.get(config.toolchain)) and not missing_back_end(config):
            failure = replace(failure, detail=f"the toolchain cannot build an empty kernel\n{failure.detail}")
            jobs.append(SettledJob(config, EMPTY_KERNEL_CASE, Settled.failed(EMPTY_KERNEL_CASE, failure)))
            continue
        jobs += [KernelJob(config, file.name, file, cases) for file, cases in chosen if cases]
        if pattern.search(LINK_CASE):
            jobs.append(LinkJob(config, LINK_CASE))
    return jobs

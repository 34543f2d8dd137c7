"""Tries a job's failures again: just as before, to see whether they repeat, and then, for those on a GPU, on the CPU
and without the optimiser of ptxas, for blame.py to weigh. No retry ever changes a verdict."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from warpcheck.building import cache
from warpcheck.results import GOES_WRONG, WORKS, Result, Verdict
from warpcheck.suite.job import Job
from warpcheck.toolchains.config import Config

_TIMEOUTS_RETRIED = 2  # in a job, since each may take its whole time again

# Builds the whole job, so that each kernel has the same company as before, and runs the named cases in that place.
Attempt = Callable[[Job, Collection[str], str], list[Result]]


def _verdicts(attempt: Attempt, job: Job, results: Sequence[Result], place: str) -> list[tuple[Result, Verdict]]:
    by_case = {result.case: result for result in results}
    return [(by_case[again.case], again.verdict) for again in attempt(job, by_case, place)] if results else []


def without_ptxas_optimiser(config: Config) -> Config:
    return config.with_flags([config.family.assembler_options[0], "-O0"])


def retry_failures(job: Job, results: Sequence[Result], place: str, times: int, attempt: Attempt) -> None:
    failures = [result for result in results if result.verdict in (Verdict.FAIL, Verdict.DISABLED)]
    failures += [result for result in results if result.verdict == Verdict.TIMEOUT][:_TIMEOUTS_RETRIED]
    for _ in range(times):
        with cache.refreshing():  # the compiler itself may be what is flaky
            for result, verdict in _verdicts(attempt, job, failures, place):
                result.flaky = verdict not in GOES_WRONG | {Verdict.UNRESOLVED}
        failures = [result for result in failures if not result.flaky]

    on_gpu = [result for result in failures if result.on_gpu]
    for result, verdict in _verdicts(attempt, job, on_gpu, "cpu"):
        result.on_cpu = verdict
    right_on_cpu = [result for result in on_gpu if result.on_cpu in WORKS]
    if right_on_cpu and job.config.family.assembler_options:
        unoptimised = replace(job, config=without_ptxas_optimiser(job.config))
        for result, verdict in _verdicts(attempt, unoptimised, right_on_cpu, "gpu"):
            result.without_ptxas_optimiser = verdict

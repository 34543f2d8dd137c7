"""The one case that bisect, repro and reduce work on, and how to try it in one configuration after another. Known
issues excuse nothing here."""

import re
from dataclasses import dataclass, replace

from warpcheck.errors import SetupError
from warpcheck.results import BUILD_STAGES, GOES_WRONG, Result
from warpcheck.scheduler import RunOptions, run_jobs
from warpcheck.suite.job import Job
from warpcheck.suite.program_job import ProgramOptions
from warpcheck.suite.selection import select_jobs
from warpcheck.toolchains.config import Config, Toolchain
from warpcheck.toolchains.matrix import Matrix
from warpcheck.toolchains.resolve import Selection, resolve
from warpcheck.triage.causes import cause_line


def brief(result: Result) -> str:
    said = cause_line(result.detail) if result.stage in BUILD_STAGES else result.detail
    return ": ".join([result.outcome, *said.splitlines()[:1]])


def _already_tried(_: Toolchain) -> None:
    """Subject.config() gives no broken toolchain. This is no lambda, since `reduce` pickles its job."""


@dataclass(frozen=True)
class Subject:
    case: str
    matrix: Matrix  # with at most one value on each axis
    chosen: set[str]
    fetch: bool
    options: RunOptions
    programs: ProgramOptions

    def config(self, **changes: str) -> Config:
        """`changes` replace axes. Raises SetupError for a toolchain that is missing or builds nothing."""
        axes = self.matrix.model_dump() | {axis: [value] for axis, value in changes.items()}
        selection = resolve(Matrix.model_validate(axes), self.chosen | set(changes), self.fetch, self.options.timeout)
        if failure := next(iter(selection.broken.values()), None):
            toolchain = selection.configs[0].id.partition("/")[0]
            summary = f"{toolchain} cannot build an empty kernel: {cause_line(failure.detail)}"
            raise SetupError(f"{summary}\n{failure.detail}")
        if len(selection.configs) != 1:
            raise SetupError(f"name one configuration, not {', '.join(config.id for config in selection.configs)}")
        return selection.configs[0]

    def job(self, config: Config) -> Job:
        (job,) = select_jobs(
            Selection([config], _already_tried), re.compile(f"^{re.escape(self.case)}$"), self.programs
        )
        return job

    def run(self, job: Job) -> Result:
        results = run_jobs([job], replace(self.options, reuse=False))
        if results.incomplete:
            raise KeyboardInterrupt
        return results.results[0]

    def failure_in(self, config: Config) -> Result:
        result = self.run(self.job(config))
        if result.verdict not in GOES_WRONG:
            raise SetupError(f"{self.case} does not fail in {config.id}: it is {brief(result)}")
        return result

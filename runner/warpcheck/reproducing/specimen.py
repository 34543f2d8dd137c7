"""A failure together with one self-contained source that shows it. The source can be swapped for another, which is
then built and judged just as the case is."""

import tempfile
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from warpcheck.errors import SetupError
from warpcheck.reproducing.extract import expanded, inlined, pruned
from warpcheck.reproducing.layout import laid_out
from warpcheck.results import Result
from warpcheck.suite.catalog import KernelFile
from warpcheck.suite.kernel_job import KernelJob
from warpcheck.suite.program_job import ProgramJob
from warpcheck.toolchains.config import Config
from warpcheck.triage.subject import Subject, brief
from warpcheck.triage.symptom import Symptom

SOURCE_NAME = "repro.cu"


@dataclass(frozen=True)
class _RewrittenFile(KernelFile):
    path: Path

    @property
    def source(self) -> Path:
        return self.path


def _rewritten(job: KernelJob | ProgramJob, folder: Path, source: str) -> KernelJob | ProgramJob:
    path = folder / (SOURCE_NAME if isinstance(job, KernelJob) else job.test.source.name)
    path.write_text(source, errors="surrogateescape")
    if isinstance(job, KernelJob):
        return replace(job, file=_RewrittenFile(job.file.name, job.file.features, job.cases, path))
    for neighbour in job.test.source.parent.iterdir():  # its reference output, other sources and inputs
        if neighbour.name != path.name:
            (folder / neighbour.name).symlink_to(neighbour)
    return replace(job, test=replace(job.test, source=path))


@dataclass(frozen=True)
class Specimen:
    subject: Subject
    job: KernelJob | ProgramJob
    source: str
    failure: Result

    def result_of(self, source: str, config: Config | None = None) -> Result:
        with tempfile.TemporaryDirectory(prefix="warpcheck-") as folder:
            job = _rewritten(self.job, Path(folder), source)
            result = self.subject.run(replace(job, config=config or job.config))
        result.detail = result.detail.replace(f"{folder}/", "")
        return result

    def with_source(self, source: str) -> "Specimen | None":
        """None unless that shows the same failure."""
        result = self.result_of(source)
        return replace(self, source=source, failure=result) if Symptom(example=self.failure).shows_in(result) else None


def _self_contained_sources(job: KernelJob | ProgramJob) -> list[str]:
    """Smallest first."""
    if isinstance(job, KernelJob):
        kernel = job.cases[0].kernel
        whole = laid_out(expanded(job.file.source, kernel, job.config))
        return [pruned(whole, f"k_{kernel}"), whole]
    flags = [*job.project_flags, *job.config.toolchain.extra_flags]
    folders = [Path(flag[2:] or following) for flag, following in pairwise([*flags, ""]) if flag.startswith("-I")]
    return ["".join(f"{line}\n" for line in inlined(job.test.source, folders))]


def take_specimen(subject: Subject) -> Specimen:
    config = subject.config()
    job, failure = subject.job(config), subject.failure_in(config)
    assert isinstance(job, KernelJob | ProgramJob)
    original = Specimen(subject, job, "", failure)
    specimen = next(filter(None, map(original.with_source, _self_contained_sources(job))), None)
    if not specimen:
        raise SetupError(f"the failure goes away once its source is made one file: {brief(failure)}")
    return specimen

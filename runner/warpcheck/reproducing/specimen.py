"""A failure together with one self-contained source that shows it. The source can be swapped for another, which is
then built and judged just as the case is."""

import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from warpcheck.errors import SetupError
from warpcheck.reproducing.extract import expanded, pruned
from warpcheck.reproducing.layout import laid_out
from warpcheck.results import Result
from warpcheck.suite.catalog import KernelFile
from warpcheck.suite.kernel_job import KernelJob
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


@dataclass(frozen=True)
class Specimen:
    subject: Subject
    job: KernelJob
    source: str
    failure: Result

    def result_of(self, source: str, config: Config | None = None) -> Result:
        with tempfile.TemporaryDirectory(prefix="warpcheck-") as folder:
            path, file = Path(folder, SOURCE_NAME), self.job.file
            path.write_text(source, errors="surrogateescape")
            rewritten = _RewrittenFile(file.name, file.features, self.job.cases, path)
            result = self.subject.run(replace(self.job, config=config or self.job.config, file=rewritten))
        result.detail = result.detail.replace(f"{folder}/", "")
        return result

    def with_source(self, source: str) -> "Specimen | None":
        """None unless that shows the same failure."""
        result = self.result_of(source)
        return replace(self, source=source, failure=result) if Symptom(example=self.failure).shows_in(result) else None


def take_specimen(subject: Subject) -> Specimen:
    config = subject.config()
    job, failure = subject.job(config), subject.failure_in(config)
    assert isinstance(job, KernelJob)
    kernel = job.cases[0].kernel
    whole = laid_out(expanded(job.file.source, kernel, config))
    original = Specimen(subject, job, whole, failure)
    specimen = original.with_source(pruned(whole, f"k_{kernel}")) or original.with_source(whole)
    if not specimen:
        raise SetupError(f"the failure goes away once its macros are expanded: {brief(failure)}")
    return specimen

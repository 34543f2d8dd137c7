"""Builds and links one file with host and device code, since device-only builds miss what the host pass says."""

from dataclasses import dataclass
from pathlib import Path

from warpcheck.building.step import Step
from warpcheck.paths import PROGRAMS
from warpcheck.results import Verdict
from warpcheck.suite.features import why_unsupported
from warpcheck.suite.job import BuildOptions, Entry, Job, Settled

LINK_CASE = "programs/host_and_device"


@dataclass(frozen=True)
class LinkJob(Job):
    @property
    def case_names(self) -> list[str]:
        return [self.name]

    @property
    def supported(self) -> bool:
        return not why_unsupported(self.config, ("cuda",))

    @property
    def cost(self) -> float:
        return 2

    def build(self, stem: Path, options: BuildOptions) -> list[Entry]:
        if reason := why_unsupported(self.config, ("cuda",)):
            return [Settled(self.name, Verdict.UNSUPPORTED, None, reason)]
        command = self.config.program_command([PROGRAMS / "host_and_device.cu", "-o", stem])
        step = Step("link", command, stem, stem, warnings_are_errors=self.config.warnings_are_errors)
        if failure := step.run(options.timeout):
            return [Settled.failed(self.name, failure)]
        return [Settled(self.name, Verdict.BUILT, None, "compiled and linked, not run")]

"""Builds the chosen kernels of one file together. When that fails it halves them, again and again, so that a kernel
that breaks the compiler costs only its own case."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from warpcheck.building.device import DeviceBuild
from warpcheck.building.step import Failure
from warpcheck.digests import file_digest
from warpcheck.results import Verdict
from warpcheck.suite.catalog import Case, KernelFile
from warpcheck.suite.features import why_build_only, why_unsupported
from warpcheck.suite.job import BuildOptions, Built, Code, Entry, Job, Settled


def built_entries(cases: list[Case], code: Code) -> list[Entry]:
    return [Built(case.name, code, why_build_only(case.features)) for case in cases]


@dataclass(frozen=True)
class KernelJob(Job):
    file: KernelFile
    cases: list[Case]
    toolchain_failure: Callable[[], Settled | None] | None = None  # to ask, if nothing builds

    @property
    def case_names(self) -> list[str]:
        return [case.name for case in self.cases]

    @property
    def supported(self) -> bool:
        return not all(why_unsupported(self.config, case.features) for case in self.cases)

    @property
    def cost(self) -> float:
        return (5 if "cutlass" in self.file.features else 1) + len(self.cases) / 50

    @property
    def recipe(self) -> object:
        return self.name, " ".join(case.kernel for case in self.cases), file_digest(self.file.expected)

    def set_apart(self, stem: Path, options: BuildOptions) -> tuple[list[Entry], list[Case]]:
        """Deals with the cases that are unsupported or known to break the build, and also gives the others."""
        entries: list[Entry] = []
        together = []
        for case in self.cases:
            if reason := why_unsupported(self.config, case.features):
                entries.append(Settled(case.name, Verdict.UNSUPPORTED, None, reason))
            elif any(issue.breaks_build for issue in options.issues.of(self.config, case.name)):
                entries += _Builder(self, stem, options).build([case])  # the halving would end there anyway
            else:
                together.append(case)
        return entries, together

    def build(self, stem: Path, options: BuildOptions) -> list[Entry]:
        entries, together = self.set_apart(stem, options)
        entries += _Builder(self, stem, options).build(together, whole=True) if together else []
        nothing_built = self.supported and not any(isinstance(entry, Built) for entry in entries)
        failure = self.toolchain_failure() if nothing_built and self.toolchain_failure else None
        return [failure] if failure else entries


@dataclass(frozen=True)
class _Builder:
    job: KernelJob
    stem: Path
    options: BuildOptions

    def _attempt(self, cases: list[Case], part: str) -> Code | Failure:
        file = self.job.file
        build = DeviceBuild(
            self.job.config,
            file.source,
            Path(f"{self.stem}{part}"),
            self.options.timeout,
            [case.kernel for case in cases],
            file.features,
            disassemble=any(case.machine_instructions for case in cases),
            keep_ir=self.options.keep,
            precompiled=self.options.precompiled,
            provisional=self.options.provisional,
        )
        return build.run() or Code(build.assembly, build.binary, build.machine_code, file.expected)

    def build(self, cases: list[Case], whole: bool = False) -> list[Entry]:
        part = f".{cases[0].kernel}" + (f"+{len(cases) - 1}" if len(cases) > 1 else "")
        built = self._attempt(cases, "" if whole else part)
        if isinstance(built, Code):
            return built_entries(cases, built)
        if len(cases) == 1 or built.verdict == Verdict.UNRESOLVED or (whole and self._fails_with_no_kernel()):
            return [Settled.failed(case.name, built) for case in cases]

        middle = len(cases) // 2
        entries = self.build(cases[:middle]) + self.build(cases[middle:])
        # The time limit is a case's, so many may exceed it together. Any other failure must not be lost.
        if built.verdict == Verdict.FAIL and all(isinstance(entry, Built) for entry in entries):
            detail = (
                f"built together, {cases[0].kernel} to {cases[-1].kernel} fail, though each half builds\n{built.detail}"
            )
            entries[0] = Settled.failed(cases[0].name, replace(built, detail=detail))
        return entries

    def _fails_with_no_kernel(self) -> bool:
        return isinstance(self._attempt([], ".no-kernel"), Failure)

"""Compiles several kernel files as one, since a compiler's start-up and headers cost more than most files do.

It is a shortcut for work that goes well. A file with any failure is done again on its own, where the kernel that
breaks it can be found, and the evidence is that of the command that reruns it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from warpcheck.building.device import DeviceBuild
from warpcheck.building.step import Failure
from warpcheck.files import read_toml
from warpcheck.paths import KERNELS
from warpcheck.results import BUILD_STAGES, FAILS_RUN, UNEXCUSED, Result, Verdict
from warpcheck.suite.catalog import Case, KernelFile
from warpcheck.suite.job import BuildOptions, Code, Entry, Job, Settled
from warpcheck.suite.kernel_job import KernelJob, built_entries
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.toolchains.config import Config

_UNOPTIMISED = frozenset({"O0", "debug"})  # they leave the work in functions, which the files would then share
_JOBS_A_THREAD = 8  # with fewer, a few long jobs would leave threads idle
_BROKE_DOWN = "the toolchain broke down on these files, compiled as one:"


def _own_macros(file: KernelFile) -> list[str]:
    texts = [path.read_text() for path in (file.source, file.source.with_suffix(".def")) if path.exists()]
    return [name for text in texts if "#pragma once" not in text for name in re.findall(r"(?m)^#define (\w+)", text)]


def _prefix(file: KernelFile) -> str:
    return f"{file.name.replace('/', '_')}_"


def _lines(file: KernelFile, cases: Sequence[Case]) -> Iterator[str]:
    yield f"#define WC_PART {_prefix(file)}"
    yield from (f"#define WC_WITH_{_prefix(file)}{case.kernel} 1" for case in cases)
    yield f'#include "{file.name}.cu"'
    yield from (f"#undef {name}" for name in ("WC_PART", *_own_macros(file)))


@dataclass(frozen=True)
class JointJob(Job):
    parts: list[KernelJob]

    @property
    def case_names(self) -> list[str]:
        return [name for part in self.parts for name in part.case_names]

    @property
    def cost(self) -> float:
        return sum(part.cost for part in self.parts)

    @property
    def recipe(self) -> object:
        return [part.recipe for part in self.parts]

    def build(self, stem: Path, options: BuildOptions) -> list[Entry]:
        """Where the joint build fails, its cases get no entry, but for one that answers for a crash."""
        entries: list[Entry] = []
        chosen = []
        for part in self.parts:
            apart, together = part.set_apart(stem.with_name(_prefix(part.file)), replace(options, provisional=True))
            entries += apart
            if part.supported:
                chosen.append((part.file, together))
        if not chosen:
            return entries
        source = Path(f"{stem}.cu")
        lines = [line for file, cases in chosen for line in _lines(file, cases)]
        source.write_text("\n".join(['#include "joint.cuh"', *lines, ""]))
        disassemble = any(case.machine_instructions for _, cases in chosen for case in cases)
        build = DeviceBuild(
            self.config, source, stem, options.timeout, disassemble=disassemble, precompiled=options.precompiled
        )
        if failure := build.run():
            entries += self._breakdown(failure, [case for _, cases in chosen for case in cases])
        else:
            for file, cases in chosen:
                code = Code(build.assembly, build.binary, build.machine_code, file.expected, _prefix(file))
                entries += built_entries(cases, code)
        return entries

    def _breakdown(self, failure: Failure, cases: list[Case]) -> list[Entry]:
        """An error may come of joining the files, and so may running out of time or being killed for lack of memory."""
        if not failure.broke_down or "Killed" in failure.detail or not cases:
            return []
        detail = f"{_BROKE_DOWN} {', '.join(part.name for part in self.parts)}\n{failure.detail}"
        return [Settled.failed(cases[0].name, replace(failure, detail=detail))]

    def doubtful_parts(self, results: Iterable[Result]) -> list[KernelJob]:
        clean = {result.case for result in results if result.verdict not in FAILS_RUN}
        return [part for part in self.parts if not clean.issuperset(part.case_names)]

    @staticmethod
    def amended(joint: Iterable[Result], done_again: Iterable[list[Result]]) -> Iterable[Result]:
        """What once went wrong is never a PASS, whether the cause was chance or the kernels beside it."""
        by_case = {result.case: result for result in joint}
        crash = next((result for result in by_case.values() if _BROKE_DOWN in result.detail), None)
        for alone in chain.from_iterable(done_again):
            first = by_case.get(alone.case)
            if first in (None, crash) and alone.verdict == Verdict.FAIL and alone.stage in BUILD_STAGES:
                crash = None  # this is the kernel that causes it
            if first and first.ran_on and first.verdict in UNEXCUSED and alone.verdict == Verdict.PASS:
                first.flaky = True
                first.detail += "\nThat was when its file was built together with other files."
            else:
                by_case[alone.case] = alone
        if crash and by_case[crash.case].verdict not in UNEXCUSED:
            by_case[crash.case] = replace(crash, flaky=True)
        return by_case.values()


@cache
def _groups() -> dict[str, str]:
    """By family."""
    table = read_toml(KERNELS / "joint.toml", dict[str, list[str]])
    return {family: group for group, families in table.items() for family in families}


def _may_join(job: KernelJob, issues: IssueIndex) -> bool:
    """An issue that may pass is one that depends on a kernel's company, or spreads to it."""
    fickle = (issue for issue in issues.in_config(job.config) if issue.may_pass)
    return _UNOPTIMISED.isdisjoint(job.config.flags) and not any(
        issue.cases.search(case.name) for issue in fickle for case in job.cases
    )


def join(jobs: Sequence[Job], threads: int, issues: IssueIndex) -> list[Job]:
    if len(jobs) < _JOBS_A_THREAD * threads:
        return list(jobs)
    joined: list[Job] = []
    members: defaultdict[tuple[Config, str], list[KernelJob]] = defaultdict(list)
    for job in jobs:
        group = _groups().get(job.name.partition("/")[0])
        if group and isinstance(job, KernelJob) and _may_join(job, issues):
            members[job.config, group].append(job)
        else:
            joined.append(job)
    for (config, group), parts in members.items():
        joined.append(JointJob(config, f"joint/{group}", parts) if len(parts) > 1 else parts[0])
    return joined

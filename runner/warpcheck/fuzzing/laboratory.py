"""Builds generated kernels, many to a compile, and runs them. With a GPU, each runs on the CPU as well: that tells the
compiler's faults from the assembler's, and tests the CPU executor."""

import re
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from warpcheck import worker
from warpcheck.building.assembly import Assembly, comparable
from warpcheck.building.precompiled import PrecompiledHeaders
from warpcheck.building.step import DEFAULT_TIMEOUT
from warpcheck.errors import SetupError
from warpcheck.fuzzing.kernels import Kernel, write_batch
from warpcheck.results import Result, Verdict
from warpcheck.scheduler import RunOptions
from warpcheck.suite.job import BuildOptions, Built, Entry
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.toolchains.config import Config
from warpcheck.triage.causes import cause_of

_NO_ISSUES = IssueIndex([])  # they are held to a kernel only once it is reduced
_PLACE = re.compile(r" \((\w+)\S* at .*")  # of a fault, of which only the opcode says anything
_SAYS_LITTLE = re.compile(r"^$|crashed|^Running pass|^out-of-bounds|did not end")  # many bugs end so
_SECONDS_ON_CPU = 3  # a kernel takes milliseconds, and reducing an endless one waits this long many times
_NO_FAILURE = (Verdict.PASS, Verdict.BUILT)

GPU_ONLY = "only on the GPU"
CPU_ONLY = "only on the CPU"


@dataclass(frozen=True)
class Symptom:
    """What a reduction must keep."""

    outcome: str
    cause: str  # empty for a wrong value
    disagreement: str  # empty, unless the GPU and the CPU differ

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.outcome, self.disagreement, self.cause)))


@dataclass(frozen=True)
class Observation:
    kernel: Kernel
    config: Config
    on_cpu: Result
    on_gpu: Result | None
    code: str = ""  # what the compiler emitted, if it was built and then failed

    @property
    def failure(self) -> Result | None:
        """The GPU's, except that the executor's fault says more than a wrong value does."""
        if self.on_gpu and (self.on_gpu.stage, self.on_cpu.stage) == ("compare", "run"):
            return self.on_cpu
        return next((one for one in (self.on_gpu, self.on_cpu) if one and one.verdict not in _NO_FAILURE), None)

    @property
    def disagreement(self) -> str:
        cpu, gpu = self.on_cpu, self.on_gpu
        if not gpu or cpu.verdict == Verdict.BUILT:
            return ""
        if (cpu.verdict == Verdict.PASS) != (gpu.verdict == Verdict.PASS):
            return GPU_ONLY if cpu.verdict == Verdict.PASS else CPU_ONLY
        return "differently on the CPU" if cpu.stage == gpu.stage == "compare" and cpu.detail != gpu.detail else ""

    @property
    def symptom(self) -> Symptom | None:
        failure = self.failure
        cause = _PLACE.sub(r" (\1)", cause_of(failure)) if failure and failure.stage != "compare" else ""
        return Symptom(failure.outcome, cause, self.disagreement) if failure else None

    @property
    def names_its_cause(self) -> bool:
        return bool(self.symptom and not _SAYS_LITTLE.search(self.symptom.cause))


def _with_code(observations: Iterable[Observation], entries: Iterable[Entry]) -> Iterator[Observation]:
    paths = {entry.case: entry.code.assembly for entry in entries if isinstance(entry, Built)}
    read = cache(Assembly)
    for one in observations:
        if one.failure and (path := paths.get(one.kernel.name)):
            yield replace(one, code="\n".join(comparable(read(path).code_of(f"k_{one.kernel.identifier}"))))
        else:
            yield one


class Laboratory:
    def __init__(self, options: RunOptions, scratch: Path) -> None:
        self._options = options
        self._scratch = scratch
        self._gpu_slots = threading.Semaphore(options.gpu_jobs)
        precompiled = PrecompiledHeaders(scratch, options.timeout or DEFAULT_TIMEOUT) if options.shortcuts else None
        self._building = BuildOptions(_NO_ISSUES, options.timeout, precompiled=precompiled)

    def _run(self, plan: Path, config: Config, names: Sequence[str], place: str) -> list[Result]:
        timeout = self._options.timeout or (_SECONDS_ON_CPU if place == "cpu" else None)
        return worker.run_plan(plan, config, names, worker.worker_options(place, timeout))

    def _run_on_gpu(self, plan: Path, config: Config, names: Sequence[str]) -> Sequence[Result | None]:
        if self._options.on == "cpu":
            return [None] * len(names)
        with self._gpu_slots:
            results = self._run(plan, config, names, self._options.on)
        if only_built := next((result for result in results if result.verdict == Verdict.BUILT), None):
            raise SetupError(f"--on gpu, but it cannot run {config.id}: {only_built.detail}")
        return [None if result.ran_on == "cpu" else result for result in results]

    def observe(self, config: Config, names: Sequence[str]) -> list[Observation]:
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            stem, plan = Path(folder, "batch"), Path(folder, "plan")
            job, kernels = write_batch(config, names, stem.with_suffix(".cu"))
            entries = job.build(stem, self._building)
            worker.write_plan(plan, [(config, entries)], _NO_ISSUES)
            on_cpu = self._run(plan, config, job.case_names, "cpu")
            on_gpu = self._run_on_gpu(plan, config, job.case_names)
            rows = zip(kernels, on_cpu, on_gpu, strict=True)
            return list(_with_code((Observation(kernel, config, cpu, gpu) for kernel, cpu, gpu in rows), entries))

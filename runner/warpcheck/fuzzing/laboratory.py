"""Builds generated kernels, many to a compile, and runs them. With a GPU, each runs on the CPU as well: that tells the
compiler's faults from the assembler's, and tests the CPU executor."""

import re
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from warpcheck import worker
from warpcheck.building.precompiled import PrecompiledHeaders
from warpcheck.building.step import DEFAULT_TIMEOUT
from warpcheck.errors import SetupError
from warpcheck.fuzzing.kernels import Kernel, write_batch
from warpcheck.results import Result, Verdict
from warpcheck.scheduler import RunOptions
from warpcheck.suite.job import BuildOptions
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.toolchains.config import Config
from warpcheck.triage.causes import cause_of

_NO_ISSUES = IssueIndex([])  # they are held to a kernel only once it is reduced
_PLACE = re.compile(r" \((\w+)\S* at .*")  # of a fault, of which only the opcode says anything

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

    @property
    def failure(self) -> Result | None:
        return next((one for one in (self.on_gpu, self.on_cpu) if one and one.verdict != Verdict.PASS), None)

    @property
    def disagreement(self) -> str:
        cpu, gpu = self.on_cpu, self.on_gpu
        if not gpu:
            return ""
        if (cpu.verdict == Verdict.PASS) != (gpu.verdict == Verdict.PASS):
            return GPU_ONLY if cpu.verdict == Verdict.PASS else CPU_ONLY
        return "differently on the CPU" if cpu.stage == gpu.stage == "compare" and cpu.detail != gpu.detail else ""

    @property
    def symptom(self) -> Symptom | None:
        failure = self.failure
        cause = _PLACE.sub(r" (\1)", cause_of(failure)) if failure and failure.stage != "compare" else ""
        return Symptom(failure.outcome, cause, self.disagreement) if failure else None


class Laboratory:
    def __init__(self, options: RunOptions, scratch: Path) -> None:
        self._options = options
        self._scratch = scratch
        self._gpu_slots = threading.Semaphore(options.gpu_jobs)
        precompiled = PrecompiledHeaders(scratch, options.timeout or DEFAULT_TIMEOUT) if options.shortcuts else None
        self._building = BuildOptions(_NO_ISSUES, options.timeout, precompiled=precompiled)

    def observe(self, config: Config, names: Sequence[str]) -> list[Observation]:
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            stem, plan = Path(folder, "batch"), Path(folder, "plan")
            job, kernels = write_batch(config, names, stem.with_suffix(".cu"))
            worker.write_plan(plan, [(config, job.build(stem, self._building))], _NO_ISSUES)

            def results(place: str) -> list[Result]:
                options = worker.worker_options(place, self._options.timeout)
                return worker.run_plan(plan, config, job.case_names, options)

            on_cpu = results("cpu")
            if self._options.on == "cpu":
                return [Observation(kernel, config, cpu, None) for kernel, cpu in zip(kernels, on_cpu, strict=True)]
            with self._gpu_slots:
                on_gpu = results(self._options.on)
        if only_built := next((result for result in on_gpu if result.verdict == Verdict.BUILT), None):
            raise SetupError(f"--on gpu, but it cannot run {config.id}: {only_built.detail}")
        return [
            Observation(kernel, config, cpu, None if gpu.ran_on == "cpu" else gpu)
            for kernel, cpu, gpu in zip(kernels, on_cpu, on_gpu, strict=True)
        ]

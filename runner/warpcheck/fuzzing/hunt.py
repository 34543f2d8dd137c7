"""The hunt itself. Each thread tries a batch of new kernels, and then makes a round of reduction, for failures from any
batch. So the rounds fill up, and few compiles go on reduction."""

import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from warpcheck import process
from warpcheck.building import cache
from warpcheck.console import note
from warpcheck.fuzzing.findings import Finding, Findings
from warpcheck.fuzzing.kernels import Kernel
from warpcheck.fuzzing.laboratory import GPU_ONLY, Laboratory, Observation
from warpcheck.fuzzing.reduction import Reduction, advance
from warpcheck.results import Verdict
from warpcheck.scheduler import RunOptions
from warpcheck.toolchains.config import Config
from warpcheck.triage.retry import without_ptxas_optimiser

Batch = tuple[Config, Sequence[str]]

_REDUCED_TOGETHER = 12


class Hunt:
    def __init__(self, options: RunOptions, announce: Callable[[Finding], None]) -> None:
        self.findings = Findings(options.issues)
        self.counts: Counter[str] = Counter()  # of kernels: tried, failed, only built, on both, disagreed
        self.interrupted = False
        self._options = options
        self._announce = announce
        self._lock = threading.Lock()
        self._waiting: list[Reduction] = []
        self._originals: dict[Kernel, Kernel] = {}  # of the reduced kernels

    def _count(self, one: Observation) -> None:
        self.counts["tried"] += 1
        self.counts["failed"] += one.failure is not None
        self.counts["only built"] += (one.on_gpu or one.on_cpu).verdict == Verdict.BUILT
        self.counts["on both"] += bool(one.on_gpu and one.on_gpu.on_gpu and one.on_cpu.verdict != Verdict.BUILT)
        self.counts["disagreed"] += bool(one.disagreement)

    def _try_batch(self, laboratory: Laboratory, batch: Batch) -> None:
        observations = laboratory.observe(*batch)
        with self._lock:
            for one in observations:
                self._count(one)
            self._waiting += [Reduction(one) for one in observations if one.failure]
        cache.prune()

    def _conclude(self, reduction: Reduction) -> None:
        self._originals[reduction.best.kernel] = reduction.original.kernel
        if finding := self.findings.add(reduction.best):
            self._announce(finding)

    def _take_reductions(self) -> list[Reduction]:
        with self._lock:
            for reduction in [one for one in self._waiting if self.findings.explains(one.best)]:
                self._waiting.remove(reduction)
                self._conclude(reduction)
            taken = [one for one in self._waiting if one.best.config == self._waiting[0].best.config]
            taken = taken[:_REDUCED_TOGETHER]
            self._waiting = [one for one in self._waiting if one not in taken]
            return taken

    def _reduce(self, laboratory: Laboratory) -> None:
        taken = self._take_reductions()
        going = advance(laboratory, taken)
        with self._lock:
            self._waiting += going
            for reduction in taken:
                if reduction not in going:
                    self._conclude(reduction)

    def _next_batch(self, batches: Iterator[Batch]) -> Batch | None:
        with self._lock:
            return next(batches, None)

    def _work(self, laboratory: Laboratory, batches: Iterator[Batch], deadline: float) -> None:
        while batch := self._next_batch(batches):
            self._try_batch(laboratory, batch)
            self._reduce(laboratory)
            while len(self._waiting) >= (_REDUCED_TOGETHER if self.findings.all else 1):
                self._reduce(laboratory)
            if time.monotonic() >= deadline:
                break
        while self._waiting:
            self._reduce(laboratory)

    def _blame_assembler(self, laboratory: Laboratory) -> None:
        """The same PTX cannot rightly give two results, so this shows that the GPU's is not the executor's fault. The
        unreduced kernel must pass too, since it might have had a second cause."""
        suspects = [(finding, one) for finding in self.findings.all for one in finding.members]
        suspects = [(finding, one) for finding, one in suspects if one.disagreement == GPU_ONLY]
        for config in {one.config for _, one in suspects if one.config.family.assembler_options}:
            owners = {one.kernel: finding for finding, one in suspects if one.config == config}
            names = {kernel.name for reduced in owners for kernel in (reduced, self._originals[reduced])}
            again = laboratory.observe(without_ptxas_optimiser(config), sorted(names))
            right = {one.kernel for one in again if not one.failure}
            for reduced, finding in owners.items():
                if {reduced, self._originals[reduced]} <= right:
                    finding.right_unoptimised.add(reduced.name)

    def run(self, batches: Iterator[Batch], seconds: float) -> None:
        """The time limits new batches. What has failed by then is still reduced."""
        deadline, threads = time.monotonic() + seconds, self._options.jobs
        with tempfile.TemporaryDirectory(prefix="warpcheck-") as scratch, ThreadPoolExecutor(threads) as pool:
            laboratory = Laboratory(self._options, Path(scratch))
            try:
                for done in as_completed(
                    [pool.submit(self._work, laboratory, batches, deadline) for _ in range(threads)]
                ):
                    done.result()
                self._blame_assembler(laboratory)
            except KeyboardInterrupt:
                note("Interrupted")
                self.interrupted = True
            finally:
                process.stop_all()

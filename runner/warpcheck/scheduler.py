"""Runs jobs in parallel, longest first, and gathers their results."""

import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from warpcheck import process, worker
from warpcheck.building import cache
from warpcheck.building.precompiled import PrecompiledHeaders
from warpcheck.building.step import DEFAULT_TIMEOUT
from warpcheck.checkpoints import Checkpoints
from warpcheck.console import counted, err, note, printable
from warpcheck.errors import describe
from warpcheck.results import Result, Results
from warpcheck.reuse import ResultMemory, are_lasting
from warpcheck.suite.job import BuildOptions, Entry, Job, Program, Settled
from warpcheck.suite.joint_job import JointJob, join
from warpcheck.suite.known_issues import IssueIndex
from warpcheck.triage.evidence import attach_code, attach_kept_kernels
from warpcheck.triage.retry import retry_failures
from warpcheck.work_keys import WorkKeys

T = TypeVar("T")

_JOBS_WORTH_PRECOMPILING = 3


@dataclass(frozen=True)
class RunOptions:
    issues: IssueIndex
    on: str = "auto"
    jobs: int = 1
    gpu_jobs: int = 1
    timeout: float | None = None
    keep: Path | None = None
    instruction_logs: Path | None = None  # a folder, for the instructions that each job reached and ran
    retries: int = 0
    focus: str | None = None  # see suite/worker/focus.h
    shortcuts: bool = True  # the cache, reused results, joint builds and precompiled headers
    reuse: bool = True  # off where a case is not built and judged as the suite has it


def stem_of(job: Job, folder: Path) -> Path:
    """Stable from run to run, so that two kept folders can be compared."""
    stem = folder.absolute() / job.config.id / job.name
    stem.parent.mkdir(parents=True, exist_ok=True)
    return stem


def instruction_log(job: Job, folder: Path) -> Path:
    return Path(f"{stem_of(job, folder)}.instructions")


def in_parallel(jobs: Sequence[Job], work: Callable[[Job], T], threads: int) -> Iterator[tuple[Job, T]]:
    """Yields each job as it ends, under a progress bar."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with (
        Progress(*columns, console=err, transient=True, disable=not err.is_terminal) as progress,
        process.thread_pool(threads) as pool,
    ):
        bar = progress.add_task("Cases", total=sum(len(job.case_names) for job in jobs))
        futures = {pool.submit(work, job): job for job in sorted(jobs, key=lambda job: -job.cost)}
        for future in as_completed(futures):
            progress.advance(bar, len(futures[future].case_names))
            yield futures[future], future.result()
    cache.prune()


class _Runner:
    def __init__(self, options: RunOptions, scratch: Path) -> None:
        self._options = options
        self._scratch = scratch
        self._place = options.on
        self._gpu_slots = threading.Semaphore(options.gpu_jobs)
        may_reuse = options.shortcuts and options.reuse and not options.instruction_logs
        self._keys = WorkKeys(options.issues, options.timeout) if may_reuse else None
        # Reused results leave no files behind, and say nothing of a GPU.
        self._memory = ResultMemory(self._keys) if self._keys and options.on == "cpu" and not options.keep else None
        gpu = may_reuse and options.on != "cpu" and worker.probe_gpu().identity
        self.checkpoints = Checkpoints(options.on, gpu, options.retries, options.keep)
        self._precompiled = PrecompiledHeaders(scratch, options.timeout or DEFAULT_TIMEOUT)
        self._jobs_in: Counter[str] = Counter()
        self.reused: list[int] = []  # how many results, each time; appending is safe from any thread
        self.resumed: list[int] = []
        self._jobs: list[Job] = []
        self._judged: dict[int, list[Result]] = {}  # by job, as soon as they are known, so that nothing loses them

    def run(self, jobs: Sequence[Job]) -> None:
        options = self._options
        may_join = options.shortcuts and not (options.keep or options.instruction_logs)  # those go by each file's name
        self._jobs = join(jobs, options.jobs, options.issues) if may_join else list(jobs)
        self._run_all(self._jobs)
        joint = [job for job in self._jobs if isinstance(job, JointJob)]
        self._run_all([part for job in joint for part in job.doubtful_parts(self._results_of(job))])

    def results(self) -> Iterator[Result]:
        for job in self._jobs:
            if isinstance(job, JointJob):
                yield from job.amended(self._results_of(job), map(self._results_of, job.parts))
            else:
                yield from self._results_of(job)

    def _results_of(self, job: Job) -> list[Result]:
        return self._judged.get(id(job), [])

    def _run_all(self, jobs: Sequence[Job]) -> None:
        waiting = []
        for job in jobs:
            if self._memory and (results := self._memory.recall_job(job)):
                self.reused.append(len(results))
                self._judged[id(job)] = results
            elif not self._resume(job, self._key_before_build(job)):
                waiting.append(job)
        self._jobs_in.update(job.config.id for job in waiting)
        if waiting:
            list(in_parallel(waiting, self._work, self._options.jobs))

    def _key_before_build(self, job: Job) -> str | None:
        return self._keys.of_job(job) if self._keys and not self._options.keep else None

    def _resume(self, job: Job, key: str | None) -> bool:
        if results := self.checkpoints.take(key):
            self.resumed.append(len(results))
            self._judged[id(job)] = results
        return bool(results)

    def _work(self, job: Job) -> None:
        """Trouble, such as a full disk or a tool that has vanished, costs this job only."""
        try:
            with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as folder:
                self._run(job, self._options.keep or Path(folder))
        except Exception as error:
            if id(job) in self._judged:
                note(f"The evidence for {job.name} in {job.config.id} is incomplete: {describe(error)}")
            else:
                detail = printable(describe(error))
                self._judged[id(job)] = [worker.unresolved(job.config, case, detail) for case in job.case_names]

    def _run(self, job: Job, folder: Path) -> None:
        options, stem = self._options, stem_of(job, folder)
        worth_it = options.shortcuts and self._jobs_in[job.config.id] >= _JOBS_WORTH_PRECOMPILING
        building = BuildOptions(
            options.issues, options.timeout, bool(options.keep), self._precompiled if worth_it else None
        )
        with cache.refreshing(not options.shortcuts), cache.tracing() as trace:
            entries = job.build(stem, building)
        key, files_read = self._key_before_build(job) if trace.complete else None, trace.files
        if not key and self._keys:
            key, files_read = self._keys.of_build(job.config, entries), {}
            if self._resume(job, key):
                return
        try:
            results = self._judged[id(job)] = self._judge_once(job, stem, entries)
        except worker.CutShort as interruption:
            self._judged[id(job)] = interruption.results
            raise
        if self._memory:
            self._memory.remember_job(job, trace, results)
        if not isinstance(job, JointJob):  # what failed there is done again, file by file
            self._add_evidence(job, stem, entries, results)
        if not (self._memory and are_lasting(results)) or any(isinstance(entry, Program) for entry in entries):
            self.checkpoints.add(key, results, files_read)

    def _add_evidence(self, job: Job, stem: Path, entries: list[Entry], results: list[Result]) -> None:
        options = self._options
        attach_code(results, entries, stem)
        if options.keep:
            attach_kept_kernels(results, entries, job.config, options.keep)
        if options.retries:
            retry_failures(job, results, self._place, options.retries, self._attempt)

    def _judge_once(self, job: Job, stem: Path, entries: list[Entry]) -> list[Result]:
        # A crash report is never the same twice, so failed builds are kept out of what is remembered.
        failed: list[Entry] = [entry for entry in entries if isinstance(entry, Settled) and entry.stage]
        others = [entry for entry in entries if not (isinstance(entry, Settled) and entry.stage)]
        memory = self._memory
        if not memory or not (key := memory.keys.of_code(job.config, others)):
            return self._judge(job, stem, entries, self._place)
        if results := memory.recall_code(key, job.config):
            self.reused.append(len(results))
            return results + (self._judge(job, stem, failed, self._place) if failed else [])
        results = self._judge(job, stem, entries, self._place)
        unbuilt = {entry.case for entry in failed}
        memory.remember(key, [result for result in results if result.case not in unbuilt])
        return results

    def _attempt(self, job: Job, cases: Collection[str], place: str) -> list[Result]:
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            stem = stem_of(job, Path(folder))
            entries = job.build(stem, BuildOptions(self._options.issues, self._options.timeout))
            return self._judge(job, stem, [entry for entry in entries if entry.case in cases], place)

    def _judge(self, job: Job, stem: Path, entries: list[Entry], place: str) -> list[Result]:
        options, plan = self._options, Path(f"{stem}.plan")
        worker.write_plan(plan, [(job.config, entries)], options.issues)
        place = "cpu" if all(isinstance(entry, Settled) for entry in entries) else place
        arguments = worker.worker_options(place, options.timeout)
        if options.focus:
            arguments += ["--focus", options.focus]
        if options.instruction_logs:
            arguments += ["--instruction-log", str(instruction_log(job, options.instruction_logs))]
        with nullcontext() if place == "cpu" else self._gpu_slots:
            return worker.run_plan(plan, job.config, [entry.case for entry in entries], arguments)


def run_jobs(jobs: Sequence[Job], options: RunOptions) -> Results:
    """After Ctrl-C, gives the results so far, marked incomplete."""
    configs = {job.config.id: job.config for job in jobs}
    results = Results(format=1, configs=[config.record() for config in configs.values()], results=[])
    scratch = tempfile.TemporaryDirectory(prefix="warpcheck-", ignore_cleanup_errors=True)
    runner = _Runner(options, Path(scratch.name))
    try:
        with scratch:
            runner.run(jobs)
        runner.checkpoints.drop()
    except KeyboardInterrupt:
        runner.checkpoints.hand_on()
        note("Interrupted")
        results.incomplete = True
    results.results = list(runner.results())
    if runner.reused:
        note(
            f"Took {counted(sum(runner.reused), 'result')} from earlier runs of identical code; --no-shortcuts runs it"
        )
    if runner.resumed:
        note(f"Went on from an interrupted run, and took {counted(sum(runner.resumed), 'result')} from it")
    results.sort()
    return results

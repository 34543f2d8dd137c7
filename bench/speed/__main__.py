"""Times warpcheck and the baseline side by side, each from an empty cache. Toolchains are fetched first."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from speed.baseline import target_of, write_project
from warpcheck.commands.options import add_run_options, jobs_from, run_options_from
from warpcheck.paths import cache_folder, own_command
from warpcheck.suite.catalog import kernel_files
from warpcheck.suite.features import why_unsupported
from warpcheck.suite.kernel_job import KernelJob

NVIDIA_ARCHS = "sm_75,sm_80,sm_90a"  # those of `quick`; with no ROCm, the baseline cannot link a HIP program
REPEATS = 5


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process


def timed(command: Sequence[str | Path], **variables: str) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            log.seek(0)
            sys.exit(f"{log.read()[-4000:]}\n{command} failed")
    return Cost(seconds, usage.ru_maxrss / 1024)


def new_clang(number: int) -> dict[str, str]:
    """To the cache this is another clang, though it changes nothing in the output."""
    return {"CCC_OVERRIDE_OPTIONS": f"# x-warpcheck-rebuild-{number}"}


def compare(work: str, baseline: float, ours: float) -> None:
    print(f"{work}: baseline {baseline:.2f} s, warpcheck {ours:.2f} s, {baseline / ours:.1f}x", flush=True)


class Bench:
    def __init__(self, folder: Path, arguments: Namespace) -> None:
        self.folder = folder
        self.threads = str(arguments.jobs)
        self.archs = ["--arch", ",".join(arguments.arch)]
        self.families = f"^({'|'.join(sorted({file.name.partition('/')[0] for file in kernel_files()}))})/"
        jobs = [job for job in jobs_from(arguments) if isinstance(job, KernelJob)]
        self.programs = write_project(folder / "baseline", jobs, run_options_from(arguments).issues)
        self.toolchains = cache_folder() / "toolchains"

    def warpcheck(self, cache: str, *options: str, **variables: str) -> Cost:
        folder = self.folder / cache
        if not folder.exists():
            folder.mkdir()
            (folder / "toolchains").symlink_to(self.toolchains)
        command = [*own_command(), "run", "--on", "cpu", "-j", self.threads, *options]
        return timed(command, WARPCHECK_CACHE=str(folder), **variables)

    def kernels(self, cache: str, *options: str, **variables: str) -> float:
        return self.warpcheck(cache, *self.archs, "--filter", self.families, *options, **variables).seconds

    @cached_property
    def baseline_folder(self) -> Path:
        build = self.folder / "baseline-build"
        timed(["cmake", "-S", self.folder / "baseline", "-B", build, "-G", "Ninja"])
        return build

    def baseline(self, jobs: Sequence[KernelJob]) -> float:
        targets = [target_of(job) for job in jobs]
        for target in targets:
            (self.baseline_folder / target).unlink(missing_ok=True)
        return timed(["ninja", "-C", self.baseline_folder, "-j", self.threads, *targets]).seconds

    def cold(self) -> None:
        """The cold kernel families, then the same after clang alone was rebuilt, then on one core."""
        by_clang = [job for job in self.programs if job.config.family.name == "clang"]
        clang, nvcc = self.baseline(by_clang), self.baseline([job for job in self.programs if job not in by_clang])
        ours = self.kernels("kernels")
        compare(f"Cold kernel families ({len(self.programs)} programs)", clang + nvcc, ours)
        compare("After clang alone was rebuilt", clang, self.kernels("kernels", **new_clang(0)))
        alone = self.kernels("one-core", "-j", "1")
        print(f"-j 1: {alone:.1f} s, -j {self.threads}: {ours:.1f} s, {alone / ours:.2f}x", flush=True)

    def step(self) -> None:
        """Steps of a bisection, each of one case and a compiler that was never seen: one for each family."""
        jobs = {job.name.partition("/")[0]: job for job in self.programs if job.config.family.name == "clang"}
        ours = baseline = 0.0
        for number, job in enumerate(jobs.values()):
            case = next(case for case in job.cases if not why_unsupported(job.config, case.features))
            options = [*job.config.options(), "--filter", f"^{re.escape(case.name)}$"]
            ours += self.warpcheck("step", *options, **new_clang(number)).seconds
            baseline += self.baseline([job])
        compare(f"One bisection step (mean of {len(jobs)})", baseline / len(jobs), ours / len(jobs))

    def quick(self) -> None:
        """All of `quick`, cold; then it again with no shortcuts, which must give the same results."""
        files = [self.folder / "quick.json", self.folder / "plain.json"]
        cold = self.warpcheck("quick", "--json", str(files[0]))
        plain = self.warpcheck("quick", "--json", str(files[1]), "--no-shortcuts")
        first, second = (json.loads(path.read_text())["results"] for path in files)
        if first != second:
            sys.exit(f"The shortcuts changed a result: {next(a for a, b in zip(first, second, strict=True) if a != b)}")
        print(f"Cold quick: {len(first)} results in {cold.seconds:.0f} s; with no shortcuts, {plain.seconds:.0f} s")

    def rerun(self) -> None:
        """An unchanged rerun of the kernel families, at two flag sets."""
        results = self.folder / "rerun.json"
        options = ["--filter", self.families, "--flags", "O2+werror,O2", "--json", str(results)]
        self.warpcheck("kernels", *options)
        cost = min((self.warpcheck("kernels", *options) for _ in range(REPEATS)), key=lambda cost: cost.seconds)
        count = len(json.loads(results.read_text())["results"])
        print(f"Unchanged rerun of {count} results: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB", flush=True)

    def executor(self) -> None:
        """The CPU executor against the same kernels as scalar C."""
        root, build, ptx = Path(__file__).parents[2], self.folder / "executor", self.folder / "workloads.ptx"
        timed(["cmake", "-S", root, "-B", build, "-G", "Ninja"])
        timed(["cmake", "--build", build, "--target", "executor-bench"])
        for config in {job.config.family.name: job.config for job in self.programs}.values():
            timed(config.device_command([root / "bench/executor/workloads.cu", "-o", ptx]))
            for line in subprocess.check_output([build / "bench/executor-bench", ptx], text=True).splitlines():
                name, scalar, emulated = line.split()
                ratio = float(emulated) / float(scalar)
                print(f"Executor, {name} from {config.family.name}: {ratio:.1f}x the time of scalar C")


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        part.__name__: part for part in (Bench.cold, Bench.step, Bench.rerun, Bench.quick, Bench.executor)
    }
    parser = ArgumentParser("bench/run.sh speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; all unless given")
    parser.add_argument("-j", "--jobs", default="2")
    parser.add_argument("--arch", default=NVIDIA_ARCHS, help="for the parts that have a baseline")
    chosen = parser.parse_args()
    if strays := set(chosen.parts) - parts.keys():
        parser.error(f"no such part: {min(strays)}")
    if not shutil.which("ninja"):
        parser.error("the baseline needs ninja on PATH")
    run_parser = ArgumentParser()
    add_run_options(run_parser)
    with tempfile.TemporaryDirectory(prefix="warpcheck-bench-") as folder:
        bench = Bench(Path(folder), run_parser.parse_args(["--fetch", "-j", chosen.jobs, "--arch", chosen.arch]))
        for name in chosen.parts or parts:
            parts[name](bench)


main()

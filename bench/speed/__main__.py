"""Times warpcheck and the baseline side by side, each from an empty cache. Toolchains are fetched first."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from speed.baseline import target_of, write_project
from speed.commands import time_commands
from speed.timing import Cost, best_of, timed
from warpcheck.commands.options import add_run_options, jobs_from, run_options_from
from warpcheck.paths import cache_folder, own_command
from warpcheck.suite.catalog import kernel_files
from warpcheck.suite.features import why_unsupported
from warpcheck.suite.kernel_job import KernelJob

NVIDIA_ARCHS = "sm_75,sm_80,sm_90a"  # those of `quick`; with no ROCm, the baseline cannot link a HIP program
MORE_ARCHS = "sm_89,gfx90a,gfx942"  # they bring the results to over 50,000


def new_clang(number: int) -> dict[str, str]:
    """To the cache this is another clang, though it changes nothing in the output."""
    return {"CCC_OVERRIDE_OPTIONS": f"# x-warpcheck-rebuild-{number}"}


def new_nvcc(number: int) -> dict[str, str]:
    return {"NVCC_APPEND_FLAGS": f"-DWARPCHECK_REBUILD={number}"}


def outcomes(results: Path) -> set[tuple[object, ...]]:
    """All but the details, which name scratch files and lines of assembly."""
    keys = ("case", "config", "verdict", "stage", "ran_on", "issue", "digest")
    lines = results.read_text().splitlines()[1:-1]
    return {tuple(map(json.loads(line.rstrip(",")).get, keys)) for line in lines}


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
        specs = dict.fromkeys(job.config.toolchain.compiler.spec for job in jobs)
        self.compilers = [word for spec in specs for word in ("--compiler", spec)]  # as the baseline is told them
        self.toolchains = cache_folder() / "toolchains"

    def warpcheck(self, cache: str, *options: str, **variables: str) -> Cost:
        folder = self.folder / cache
        if not folder.exists():
            folder.mkdir()
            (folder / "toolchains").symlink_to(self.toolchains)
        command = [*own_command(), "run", "--on", "cpu", "-j", self.threads, *options]
        return timed(command, WARPCHECK_CACHE=str(folder), **variables)

    def kernels(self, cache: str, *options: str, **variables: str) -> float:
        return self.warpcheck(
            cache, *self.compilers, *self.archs, "--filter", self.families, *options, **variables
        ).seconds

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
        """The cold kernel families, then the same after clang alone was rebuilt."""
        by_clang = [job for job in self.programs if job.config.family.name == "clang"]
        clang, nvcc = self.baseline(by_clang), self.baseline([job for job in self.programs if job not in by_clang])
        ours = self.kernels("kernels")
        compare(f"Cold kernel families ({len(self.programs)} programs)", clang + nvcc, ours)
        compare("After clang alone was rebuilt", clang, self.kernels("kernels", **new_clang(0)))

    def cores(self) -> None:
        """The cold kernel families of one architecture, on one core and on all."""
        options = [*self.compilers, "--arch", self.programs[0].config.arch, "--filter", self.families]
        alone, together = self.warpcheck("one-core", *options, "-j", "1"), self.warpcheck("cores", *options)
        ratio = alone.seconds / together.seconds
        print(f"-j 1: {alone.seconds:.1f} s, -j {self.threads}: {together.seconds:.1f} s, {ratio:.2f}x", flush=True)

    def step(self) -> None:
        """Steps of a bisection, each of one case and a compiler that was never seen: one for each family."""
        for compiler, rebuilt in (("clang", new_clang), ("nvcc", new_nvcc)):
            jobs = {job.name.partition("/")[0]: job for job in self.programs if job.config.family.name == compiler}
            ours = baseline = 0.0
            for number, job in enumerate(jobs.values()):
                case = next(case for case in job.cases if not why_unsupported(job.config, case.features))
                options = [*job.config.options(), "--filter", f"^{re.escape(case.name)}$"]
                ours += self.warpcheck("step", *options, **rebuilt(number)).seconds
                baseline += self.baseline([job])
            compare(f"One bisection step of {compiler} (mean of {len(jobs)})", baseline / len(jobs), ours / len(jobs))

    def quick(self) -> None:
        """All of `quick`, cold, and then again."""
        cold = self.warpcheck("quick", "--json", str(self.folder / "quick.json"))
        print(f"Cold quick: {cold}; again: {self.warpcheck('quick')}", flush=True)

    def shortcuts(self) -> None:
        """All of `quick` with every shortcut and with none, which must come to the same."""
        files = [self.folder / "with.json", self.folder / "without.json"]
        self.warpcheck("quick", "--json", str(files[0]))
        plain = self.warpcheck("quick", "--json", str(files[1]), "--no-shortcuts")
        first, second = map(outcomes, files)
        if first != second:
            sys.exit(f"The shortcuts changed a result: {next(iter(first ^ second))}")
        print(f"With no shortcuts, quick has the same {len(first)} results: {plain}", flush=True)

    @cached_property
    def _many_results(self) -> tuple[list[str], Path]:
        results = self.folder / "many.json"
        options = ["--arch", f"{NVIDIA_ARCHS},{MORE_ARCHS}", "--filter", self.families, "--json", str(results)]
        self.warpcheck("kernels", *options)
        return options, results

    def rerun(self) -> None:
        """An unchanged rerun of the kernel families, which writes its results."""
        options, results = self._many_results
        cost = best_of(lambda: self.warpcheck("kernels", *options))
        print(f"Unchanged rerun of {len(outcomes(results))} results: {cost}", flush=True)

    def commands(self) -> None:
        """Those that build nothing."""
        time_commands(self.folder, self._many_results[1], self.programs[0].config)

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
    parts = ("cold", "cores", "step", "rerun", "commands", "quick", "shortcuts", "executor")
    parser = ArgumentParser("bench/run.sh speed", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)}; all unless given")
    parser.add_argument("-j", "--jobs", default="2")
    parser.add_argument("--arch", default=NVIDIA_ARCHS, help="for the parts that have a baseline")
    chosen = parser.parse_args()
    if strays := set(chosen.parts).difference(parts):
        parser.error(f"no such part: {min(strays)}")
    if not shutil.which("ninja"):
        parser.error("the baseline needs ninja on PATH")
    run_parser = ArgumentParser()
    add_run_options(run_parser)
    with tempfile.TemporaryDirectory(prefix="warpcheck-bench-") as folder:
        bench = Bench(Path(folder), run_parser.parse_args(["--fetch", "-j", chosen.jobs, "--arch", chosen.arch]))
        for name in chosen.parts or parts:
            getattr(bench, name)()


main()

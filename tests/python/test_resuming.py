"""The run after an interrupted one goes on from there, once, and only with results that still hold."""

import os
import shutil
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pytest
from background import ending, started, verdicts_in, wait_until
from harness import BUILD, warpcheck
from replay import CASE, script

from warpcheck.comparison.changes import Changes
from warpcheck.results import read_results

RESUMED = "an interrupted run, and took 1 result"


def held_open(pipe):
    """None until somebody reads it."""
    with suppress(OSError):
        return os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w")


@dataclass
class TwoJobs:
    """One case for two architectures. Reading from a pipe that nobody writes holds up the compiler for the second."""

    folder: Path
    compiler: Path
    environment: dict
    case: str = CASE
    options: tuple = ()

    def __post_init__(self):
        self.header, self.results = self.folder / "first.h", self.folder / "results.json"
        self.header.touch()
        self.pipe = self.folder / "pipe.h"
        (self.folder / "gate.h").write_text('#include "first.h"\n#if __CUDA_ARCH__ == 860\n#include "pipe.h"\n#endif\n')

    def arguments(self):
        toolchain = ["--compiler", self.compiler, "--cuda", "12.9", "--fetch", "--arch", "80,86", "--flags", "O2"]
        chosen = ["--filter", f"^{self.case}$", "--extra-flags", f"-include {self.folder}/gate.h"]
        return ["run", *toolchain, *chosen, "-j", "1", "--on", "cpu", "--json", self.results, *self.options]

    def use_gpu(self):
        driver = shutil.copytree(BUILD / "mock-cuda", self.folder / "driver")
        self.environment["LD_LIBRARY_PATH"] = str(driver)
        self.options = ("--on", "gpu")
        return driver / "libcuda.so.1"

    def interrupt(self):
        self.pipe.unlink(missing_ok=True)
        os.mkfifo(self.pipe)
        with (
            started([BUILD / "warpcheck", *self.arguments()], self.environment) as process,
            wait_until(lambda: held_open(self.pipe)),
        ):
            process.send_signal(signal.SIGINT)
            said = ending(process)[1]
        self.pipe.unlink()
        self.pipe.touch()
        assert verdicts_in(self.results)[0]
        return said

    def finish(self):
        """Gives the verdicts, and whether the first was taken over."""
        said = warpcheck(*self.arguments(), environment=self.environment).err
        incomplete, verdicts = verdicts_in(self.results)
        assert not incomplete
        return verdicts, RESUMED in said


@pytest.fixture
def jobs(tmp_path, clang, own_cache):
    return TwoJobs(tmp_path, clang, own_cache)


def test_what_was_not_reached_is_no_lost_coverage(jobs):
    jobs.interrupt()
    so_far = read_results(jobs.results)
    assert "Took 1 result from earlier runs" in warpcheck(*jobs.arguments(), environment=jobs.environment).err
    assert verdicts_in(jobs.results) == (False, ["PASS", "PASS"])
    assert Changes(read_results(jobs.results), so_far).exit_status() == 2


def test_a_gpus_results_outlast_two_interruptions_and_serve_once(jobs):
    jobs.use_gpu()
    assert RESUMED not in jobs.interrupt()
    assert RESUMED in jobs.interrupt()
    jobs.environment["MOCK_CUDA_REFUSES"] = "218"  # so that whatever runs now fails
    assert jobs.finish() == (["PASS", "FAIL"], True)
    assert jobs.finish() == (["FAIL", "FAIL"], False)


@pytest.mark.parametrize("change", ["the driver", "the device", "a header"])
def test_after_a_change_they_run_again(jobs, change):
    driver = jobs.use_gpu()
    jobs.interrupt()
    if change == "the driver":
        driver.touch()
    elif change == "the device":
        jobs.environment["CUDA_VISIBLE_DEVICES"] = "1"
    else:
        jobs.header.write_text("// edited")
    jobs.environment["MOCK_CUDA_REFUSES"] = "218"
    assert jobs.finish() == (["FAIL", "FAIL"], False)


def test_a_failure_keeps_its_evidence(jobs):
    jobs.use_gpu()
    jobs.environment["MOCK_CUDA_REFUSES"] = "218"
    jobs.interrupt()
    (before,) = read_results(jobs.results).results
    del jobs.environment["MOCK_CUDA_REFUSES"]
    assert jobs.finish() == (["FAIL", "PASS"], True)
    after = read_results(jobs.results).results[0]
    assert after == before
    assert "k_f32_apart" in after.code


def test_what_was_unresolved_is_tried_again(jobs):
    jobs.use_gpu()
    jobs.environment["MOCK_CUDA_REFUSES"] = "2"
    jobs.interrupt()
    assert verdicts_in(jobs.results) == (True, ["UNRESOLVED"])
    del jobs.environment["MOCK_CUDA_REFUSES"]
    assert jobs.finish() == (["PASS", "PASS"], False)


@pytest.mark.parametrize(("flag", "resumed"), [("", True), ("-O1 -g", False)])
def test_behind_a_wrapper_the_code_must_come_out_the_same(jobs, clang, flag, resumed):
    jobs.use_gpu()
    jobs.compiler = script(jobs.folder / "clang++", f'exec "{clang}" "$@" $HIDDEN')
    jobs.interrupt()
    jobs.environment["HIDDEN"] = flag
    assert jobs.finish() == (["PASS", "PASS"], resumed)


def test_a_whole_program(jobs):
    jobs.case = "programs/host_and_device"
    jobs.interrupt()
    assert jobs.finish() == (["PASS", "PASS"], True)


def test_a_users_program_runs_again_since_it_may_read_anything(jobs):
    source, data = jobs.folder / "reads.cu", jobs.folder / "data"
    source.write_text(f'#include <cstdio>\nint main() {{ return std::fgetc(std::fopen("{data}", "r")) != 48; }}\n')
    source.with_suffix(".reference_output").write_text("exit 0\n")
    jobs.case, jobs.options = ".*", (source,)
    data.write_text("0")
    jobs.interrupt()
    assert verdicts_in(jobs.results) == (True, ["PASS"])
    data.write_text("1")
    assert jobs.finish() == (["FAIL", "FAIL"], False)
